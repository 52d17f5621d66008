// The part of the C library, and of <new>, that device code may call.
#pragma once

#include <crosswarp/c/types.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L

extern "C" __host__ __device__ int printf(const char* __format, ...);

__CW_COMMON void* memcpy(void* __to, const void* __from, size_t __bytes) {
  return __builtin_memcpy(__to, __from, __bytes);
}
__CW_COMMON void* memset(void* __to, int __byte, size_t __bytes) {
  return __builtin_memset(__to, __byte, __bytes);
}

__CW_COMMON clock_t clock() { return __cw_clock(); }
__CW_DEVICE long long clock64() { return __cw_clock(); }

// These have no definition, so a kernel that calls one is refused.
extern "C" __host__ __device__ void* malloc(size_t __bytes);
extern "C" __host__ __device__ void free(void* __memory);

__CW_MEMBER void* operator new(size_t, void* __place) noexcept { return __place; }
__CW_MEMBER void* operator new[](size_t, void* __place) noexcept { return __place; }

namespace std {
using ::clock, ::free, ::malloc, ::memcpy, ::memset, ::printf;
}
