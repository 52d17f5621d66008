// cuda_pipeline.h: asynchronous copies to shared memory, which finish at once on all but the
// CUDA backend from sm_80 on.
#pragma once

#if __CW_NVVM >= 80

__CW_DEVICE void __pipeline_memcpy_async(void* __to, const void* __from, size_t __bytes,
                                         size_t __zeros = 0) {
  const auto __shared = (__attribute__((address_space(3))) void*)__to;
  const auto __global = (const __attribute__((address_space(1))) void*)__from;
  if (__bytes == 16) {
    __nvvm_cp_async_cg_shared_global_16(__shared, __global, int(16 - __zeros));
  } else if (__bytes == 8) {
    __nvvm_cp_async_ca_shared_global_8(__shared, __global, int(8 - __zeros));
  } else {
    __nvvm_cp_async_ca_shared_global_4(__shared, __global, int(4 - __zeros));
  }
}
__CW_DEVICE void __pipeline_commit() { __nvvm_cp_async_commit_group(); }
/// The instruction takes a constant, and waiting for more than was asked is harmless.
__CW_DEVICE void __pipeline_wait_prior(size_t __pending) {
  switch (__pending) {
    case 0: return __nvvm_cp_async_wait_group(0);
    case 1: return __nvvm_cp_async_wait_group(1);
    case 2: return __nvvm_cp_async_wait_group(2);
    case 3: return __nvvm_cp_async_wait_group(3);
    default: return __nvvm_cp_async_wait_group(4);
  }
}

#else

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

#endif
