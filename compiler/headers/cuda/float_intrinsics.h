// Floating-point intrinsics: reinterpretation, and conversions and arithmetic to nearest.
#pragma once

#include <crosswarp/cuda/integer_intrinsics.h>
#include <crosswarp/cuda/math.h>

#define __CW_REINTERPRET(name, To, From) \
  __CW_DEVICE To name(From __x) { return __builtin_bit_cast(To, __x); }
__CW_REINTERPRET(__float_as_int, int, float)
__CW_REINTERPRET(__float_as_uint, unsigned, float)
__CW_REINTERPRET(__int_as_float, float, int)
__CW_REINTERPRET(__uint_as_float, float, unsigned)
__CW_REINTERPRET(__double_as_longlong, long long, double)
__CW_REINTERPRET(__longlong_as_double, double, long long)
#undef __CW_REINTERPRET

__CW_DEVICE int __double2hiint(double __x) { return __double_as_longlong(__x) >> 32; }
__CW_DEVICE int __double2loint(double __x) { return __double_as_longlong(__x); }
__CW_DEVICE double __hiloint2double(int __high, int __low) {
  return __longlong_as_double(__cw::joined(__low, __high));
}

__CW_DEVICE float __saturatef(float __x) { return __x > 0 ? (__x < 1 ? __x : 1) : 0; }
__CW_DEVICE float fdividef(float __x, float __y) {
#ifdef __CROSSWARP_FAST_MATH__
  return __fdividef(__x, __y);
#else
  return __x / __y;
#endif
}

// These are never fused into a multiply-add.
#define __CW_NEAREST(name, operation)                           \
  __CW_DEVICE float __f##name##_rn(float __x, float __y) {      \
    _Pragma("clang fp contract(off)") return __x operation __y; \
  }                                                             \
  __CW_DEVICE double __d##name##_rn(double __x, double __y) {   \
    _Pragma("clang fp contract(off)") return __x operation __y; \
  }
__CW_NEAREST(add, +)
__CW_NEAREST(sub, -)
__CW_NEAREST(mul, *)
__CW_NEAREST(div, /)
#undef __CW_NEAREST

__CW_DEVICE float __fmaf_rn(float __x, float __y, float __z) { return fmaf(__x, __y, __z); }
__CW_DEVICE double __fma_rn(double __x, double __y, double __z) { return fma(__x, __y, __z); }
__CW_DEVICE float __frcp_rn(float __x) { return 1 / __x; }
__CW_DEVICE double __drcp_rn(double __x) { return 1 / __x; }
__CW_DEVICE float __fsqrt_rn(float __x) { return sqrtf(__x); }
__CW_DEVICE double __dsqrt_rn(double __x) { return sqrt(__x); }
__CW_DEVICE float __frsqrt_rn(float __x) { return 1 / sqrt(double(__x)); }

#define __CW_CONVERT(name, To, From) \
  __CW_DEVICE To name##_rn(From __x) { return __x; }
__CW_CONVERT(__int2float, float, int)
__CW_CONVERT(__uint2float, float, unsigned)
__CW_CONVERT(__ll2float, float, long long)
__CW_CONVERT(__ull2float, float, unsigned long long)
__CW_CONVERT(__double2float, float, double)
__CW_CONVERT(__int2double, double, int)
__CW_CONVERT(__uint2double, double, unsigned)
__CW_CONVERT(__ll2double, double, long long)
__CW_CONVERT(__ull2double, double, unsigned long long)
#undef __CW_CONVERT
