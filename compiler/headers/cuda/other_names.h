// Other names that CUDA has, or once had, for functions and types that are defined elsewhere.
#pragma once

#include <crosswarp/cuda/block.h>
#include <crosswarp/cuda/directed_rounding.h>
#include <crosswarp/cuda/float_intrinsics.h>
#include <crosswarp/cuda/textures.h>

// As a template, an alias gives way to a source's own function of that name.
#define __CW_ALIAS(name, value, ...)   \
  template <class = void>              \
  __CW_DEVICE auto name(__VA_ARGS__) { \
    return value;                      \
  }

#define __CW_CLASSES(T, suffix)                           \
  __CW_ALIAS(__finite##suffix, int(isfinite(__x)), T __x) \
  __CW_ALIAS(__isinf##suffix, int(isinf(__x)), T __x)     \
  __CW_ALIAS(__isnan##suffix, int(isnan(__x)), T __x)     \
  __CW_ALIAS(__signbit##suffix, int(signbit(__x)), T __x)
__CW_CLASSES(float, f)
__CW_CLASSES(double, )
#undef __CW_CLASSES

__CW_ALIAS(__fmaf_ieee_rn, __fmaf_rn(__x, __y, __z), float __x, float __y, float __z)
__CW_ALIAS(__fmaf_ieee_rz, __fmaf_rz(__x, __y, __z), float __x, float __y, float __z)
__CW_ALIAS(__fmaf_ieee_ru, __fmaf_ru(__x, __y, __z), float __x, float __y, float __z)
__CW_ALIAS(__fmaf_ieee_rd, __fmaf_rd(__x, __y, __z), float __x, float __y, float __z)
__CW_ALIAS(__nv_bswap16, __builtin_bswap16(__x), unsigned short __x)
__CW_ALIAS(__nv_bswap32, __builtin_bswap32(__x), unsigned __x)
__CW_ALIAS(__nv_bswap64, __builtin_bswap64(__x), unsigned long long __x)
__CW_ALIAS(__prof_trigger, void(), int)
__CW_ALIAS(finite, int(isfinite(__x)), double __x)
__CW_ALIAS(finitef, int(isfinite(__x)), float __x)
__CW_ALIAS(isinff, int(isinf(__x)), float __x)
__CW_ALIAS(isnanf, int(isnan(__x)), float __x)
__CW_ALIAS(fdivide, __x / __y, double __x, double __y)
__CW_ALIAS(float_as_int, __float_as_int(__x), float __x)
__CW_ALIAS(float_as_uint, __float_as_uint(__x), float __x)
__CW_ALIAS(int_as_float, __int_as_float(__x), int __x)
__CW_ALIAS(uint_as_float, __uint_as_float(__x), unsigned __x)
__CW_ALIAS(mul24, __mul24(__x, __y), int __x, int __y)
__CW_ALIAS(umul24, __umul24(__x, __y), unsigned __x, unsigned __y)
__CW_ALIAS(syncthreads_and, bool(__syncthreads_and(__predicate)), bool __predicate)
__CW_ALIAS(syncthreads_count, __syncthreads_count(__predicate), bool __predicate)
__CW_ALIAS(syncthreads_or, bool(__syncthreads_or(__predicate)), bool __predicate)
#undef __CW_ALIAS

// CUDA 13 names the alignment of the largest vectors.
#define __CW_ALIGNED(name, T, bytes)                                                               \
  struct alignas(bytes) name##4_##bytes##a { T x, y, z, w; };                                      \
  __CW_COMMON constexpr name##4_##bytes##a make_##name##4_##bytes##a(T __x, T __y, T __z, T __w) { \
    return {__x, __y, __z, __w};                                                                   \
  }
#define __CW_ALIGNMENTS(name, T) __CW_ALIGNED(name, T, 16) __CW_ALIGNED(name, T, 32)
__CW_ALIGNMENTS(long, long)
__CW_ALIGNMENTS(ulong, unsigned long)
__CW_ALIGNMENTS(longlong, long long)
__CW_ALIGNMENTS(ulonglong, unsigned long long)
__CW_ALIGNMENTS(double, double)
#undef __CW_ALIGNMENTS
#undef __CW_ALIGNED

// The driver API's handles.
typedef cudaTextureObject_t CUtexObject;
typedef cudaSurfaceObject_t CUsurfObject;
typedef unsigned long long CUdeviceptr;
