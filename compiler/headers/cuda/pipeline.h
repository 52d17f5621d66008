// cuda_pipeline.h: asynchronous copies to shared memory, which here finish at once.
#pragma once

__CW_DEVICE void __pipeline_memcpy_async(void* __to, const void* __from, size_t __bytes,
                                         size_t __zeros = 0) {
  if (__zeros != 0) {
    for (size_t __i = 0; __i < __bytes; ++__i)
      static_cast<char*>(__to)[__i] =
          __i + __zeros < __bytes ? static_cast<const char*>(__from)[__i] : 0;
  } else if (__bytes == 16) {
    __builtin_memcpy(static_cast<uint4*>(__to), static_cast<const uint4*>(__from), 16);
  } else if (__bytes == 8) {
    __builtin_memcpy(static_cast<uint2*>(__to), static_cast<const uint2*>(__from), 8);
  } else {
    __builtin_memcpy(static_cast<uint*>(__to), static_cast<const uint*>(__from), 4);
  }
}
__CW_DEVICE void __pipeline_commit() {}
__CW_DEVICE void __pipeline_wait_prior(size_t) {}
