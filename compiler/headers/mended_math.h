// The math functions as both dialects call them, where the library behind them needs help.
//
// libclc flushes subnormal floats, drops the sign of some zeros, and takes tgamma from lgamma.
// OpenCL drivers share some of its faults, and may be a few ulp worse than CUDA allows.
// `__cw_mended_<name>` stands in for `__cw_math_<name>`.
#pragma once

#include <crosswarp/primitives.h>

#ifdef __OPENCL_C_VERSION__
// passes/opencl_builtins.cpp looks these up by name.
#define __CW_MENDED __attribute__((always_inline, nodebug))
#else
#define __CW_MENDED __CW_COMMON
#endif

#define __CW_MEND(T, suffix)                                                                    \
  __CW_MENDED T __cw_mended_sinpi_##suffix(T __x) {                                             \
    const T __sine = __cw_math_sinpi_##suffix(__x);                                             \
    return __sine == 0 ? __builtin_elementwise_copysign(__sine, __x) : __sine;                  \
  }                                                                                             \
  __CW_MENDED T __cw_mended_cospi_##suffix(T __x) { return __cw_math_cospi_##suffix(__x) + 0; } \
  __CW_MENDED T __cw_mended_log1p_##suffix(T __x) {                                             \
    return __builtin_elementwise_copysign(__cw_math_log1p_##suffix(__x), __x);                  \
  }                                                                                             \
  __CW_MENDED T __cw_mended_tgamma_##suffix(T __x) {                                            \
    const T __halved = __builtin_elementwise_floor(__x) / 2;                                    \
    const T __sign = __x < 0 && __halved == __builtin_elementwise_floor(__halved) ? 1 : __x;    \
    return __builtin_elementwise_copysign((T)__cw_gamma_##suffix(__x), __sign);                 \
  }

#define __CW_KEEP_ZERO(name)                                \
  __CW_MENDED double __cw_mended_##name##_f64(double __x) { \
    const double __result = __cw_math_##name##_f64(__x);    \
    return __x == 0 ? __x : __result;                       \
  }

#if (defined(__CROSSWARP_LIBCLC__) && !defined(__CROSSWARP_CPU__)) || \
    defined(__CROSSWARP_LOOSE_MATH__)
__CW_KEEP_ZERO(sin)
__CW_KEEP_ZERO(tan)
#define __cw_math_sin_f64 __cw_mended_sin_f64
#define __cw_math_tan_f64 __cw_mended_tan_f64
#endif

#ifdef __CROSSWARP_LOOSE_MATH__
__CW_MENDED float __cw_divide(float __x, float __y) { return __x / __y; }
// libclc's table is indexed by a conversion, which only a GPU's would saturate.
__CW_MENDED double __cw_mended_cosh_f64(double __x) {
  const double __result = __cw_math_cosh_f64(__builtin_fmin(__builtin_fabs(__x), 800));
  return __x != __x ? __x : __result;
}
#define __cw_math_cosh_f64 __cw_mended_cosh_f64
#define __cw_math_native_cos_f32 __cw_math_cos_f32
#define __cw_math_native_divide_f32 __cw_divide
#define __cw_math_native_exp2_f32 __cw_math_exp2_f32
#define __cw_math_native_log2_f32 __cw_math_log2_f32
#define __cw_math_native_rsqrt_f32 __cw_math_rsqrt_f32
#define __cw_math_native_sin_f32 __cw_math_sin_f32
#ifndef __CROSSWARP_NO_FP64__
#define __cw_math_cospi_f32 __cw_math_cospi_f64
#define __cw_math_erf_f32 __cw_math_erf_f64
#define __cw_math_sinpi_f32 __cw_math_sinpi_f64
#endif
#endif

#ifdef __CROSSWARP_LIBCLC__

/// Walks to [1, 2], where the library is accurate, with the product kept in two doubles.
__CW_MENDED double __cw_gamma_f64(double __x) {
#pragma clang fp contract(off)
  if (!(__x < 172) || __x == 0) return __x == 0 ? 1 / __x : __x * __builtin_inf();
  if (__x < 0 && __x == __builtin_floor(__x)) return __builtin_nan("");
  if (__x < -190) return 0;
  const double __scale = __builtin_fabs(__x) > 100 ? 0x1p-200 : 1;
  const int __rises = __x < 1;
  double __high = __scale, __low = 0;
  while (__x < 1 || __x > 2) {
    const double __factor = __rises ? __x : __x - 1, __product = __high * __factor;
    __low = __builtin_fma(__low, __factor, __builtin_fma(__high, __factor, -__product));
    __high = __product;
    __x += __rises ? 1 : -1;
  }
  const double __base = __cw_math_tgamma_f64(__x);
  return __rises ? __base / (__high + __low) * __scale : __base * (__high + __low) / __scale;
}
#define __cw_gamma_f32 __cw_gamma_f64

__CW_MENDED float __cw_mended_lgamma_f32(float __x) {
  return __cw_math_lgamma_f32(__x > -0x1p-25f ? __builtin_fabsf(__x) : __x);
}
__CW_MENDED float __cw_mended_remainder_f32(float __x, float __y) {
  return __cw_math_remainder_f64(__x, __y);
}
#define __cw_math_lgamma_f32 __cw_mended_lgamma_f32
#define __cw_math_remainder_f32 __cw_mended_remainder_f32

// The CPU target has its own of the rest.
#ifndef __CROSSWARP_CPU__
// The shift of the argument is exact, and the last product rounds into the subnormals.
__CW_MENDED float __cw_mended_exp_f32(float __x) {
  return __cw_math_exp_f32(__x < -87 ? __x + 40 : __x) * (__x < -87 ? 4.2483543e-18f : 1);
}
__CW_MENDED float __cw_mended_exp2_f32(float __x) {
  return __cw_math_exp2_f32(__x < -126 ? __x + 32 : __x) * (__x < -126 ? 0x1p-32f : 1);
}
__CW_MENDED float __cw_mended_erfc_f32(float __x) { return __cw_math_erfc_f64(__x); }
__CW_MENDED float __cw_mended_fmod_f32(float __x, float __y) {
  return __cw_math_fmod_f64(__x, __y);
}

__CW_KEEP_ZERO(atan)
__CW_KEEP_ZERO(erf)
__CW_KEEP_ZERO(expm1)

#define __cw_math_cospi_f32 __cw_math_cospi_f64
#define __cw_math_exp_f32 __cw_mended_exp_f32
#define __cw_math_exp2_f32 __cw_mended_exp2_f32
#define __cw_math_erfc_f32 __cw_mended_erfc_f32
#define __cw_math_fmod_f32 __cw_mended_fmod_f32
#define __cw_math_atan_f64 __cw_mended_atan_f64
#define __cw_math_erf_f64 __cw_mended_erf_f64
#define __cw_math_expm1_f64 __cw_mended_expm1_f64
#endif

#elif defined(__CROSSWARP_NVVM__) || defined(__CROSSWARP_NO_FP64__)
#define __cw_gamma_f32 __cw_math_tgamma_f32
#define __cw_gamma_f64 __cw_math_tgamma_f64
#else
#define __cw_gamma_f32 __cw_math_tgamma_f64
#define __cw_gamma_f64 __cw_math_tgamma_f64
#endif
#undef __CW_KEEP_ZERO

__CW_MEND(float, f32)
__CW_IF_DOUBLE(__CW_MEND(double, f64))
#undef __CW_MEND

#undef __cw_math_cospi_f32
#undef __cw_math_sinpi_f32
#define __cw_math_sinpi_f32 __cw_mended_sinpi_f32
#define __cw_math_sinpi_f64 __cw_mended_sinpi_f64
#define __cw_math_cospi_f32 __cw_mended_cospi_f32
#define __cw_math_cospi_f64 __cw_mended_cospi_f64
#define __cw_math_log1p_f32 __cw_mended_log1p_f32
#define __cw_math_log1p_f64 __cw_mended_log1p_f64
#define __cw_math_tgamma_f32 __cw_mended_tgamma_f32
#define __cw_math_tgamma_f64 __cw_mended_tgamma_f64

#ifdef __OPENCL_C_VERSION__
// Every target has a faster pow than libclc's. A float does not hold a large n, so it goes in
// parts.
#define __CW_POWERS(T, suffix)                                                                \
  __CW_MENDED T __cw_mended_pown_##suffix(T __x, int __n) {                                   \
    const T __base = __builtin_elementwise_abs(__x);                                          \
    const int __rest = sizeof(T) == 4 && (__n > 1 << 24 || __n < -(1 << 24)) ? __n % 256 : 0; \
    T __power = __cw_math_pow_##suffix(__base, __n - __rest);                                 \
    if (__rest != 0) __power *= __cw_math_pow_##suffix(__base, __rest);                       \
    return __n % 2 != 0 ? __builtin_elementwise_copysign(__power, __x) : __power;             \
  }                                                                                           \
  __CW_MENDED T __cw_mended_powr_##suffix(T __x, T __y) {                                     \
    const T __power = __cw_math_pow_##suffix(__builtin_elementwise_abs(__x), __y);            \
    const int __is_open =                                                                     \
        __y == 0 ? __x == 0 || __builtin_isinf(__x) : __x == 1 && __builtin_isinf(__y);       \
    return __x >= 0 && __y == __y && !__is_open ? __power : __builtin_nanf("");               \
  }
__CW_POWERS(float, f32)
__CW_IF_DOUBLE(__CW_POWERS(double, f64))
#undef __CW_POWERS

// libclc drops the signs of these zeros.
#define __CW_SIGNED_ZEROS(T, suffix, pi, below_one)                                              \
  __CW_MENDED T __cw_mended_tanpi_##suffix(T __x) {                                              \
    return __cw_mended_sinpi_##suffix(__x) / __cw_mended_cospi_##suffix(__x);                    \
  }                                                                                              \
  __CW_MENDED T __cw_mended_atanpi_##suffix(T __x) { return __cw_math_atan_##suffix(__x) / pi; } \
  __CW_MENDED T __cw_mended_whole_part_##suffix(T __x) {                                         \
    return __builtin_elementwise_floor(__x);                                                     \
  }                                                                                              \
  __CW_MENDED T __cw_mended_fraction_##suffix(T __x) {                                           \
    const T __rest = __x - __builtin_elementwise_floor(__x);                                     \
    if (__x == 0 || __builtin_isinf(__x)) return __builtin_elementwise_copysign((T)0, __x);      \
    return __rest == 1 ? below_one : __rest;                                                     \
  }
__CW_SIGNED_ZEROS(float, f32, 0x1.921fb6p1f, 0x1.fffffep-1f)
__CW_IF_DOUBLE(__CW_SIGNED_ZEROS(double, f64, 0x1.921fb54442d18p1, 0x1.fffffffffffffp-1))
#undef __CW_SIGNED_ZEROS

// The second results of lgamma_r and remquo, whose first are lgamma's and remainder's. The quotient
// is found a bit at a time, by subtractions that are exact.
#define __CW_SECOND_RESULTS(T, suffix)                                                    \
  __CW_MENDED int __cw_mended_gamma_sign_##suffix(T __x) {                                \
    const T __halved = __builtin_elementwise_floor(__x) / 2;                              \
    if (__x > 0 || __x != __x || __x == 2 * __halved) return __x > 0;                     \
    return __halved == __builtin_elementwise_floor(__halved) ? 1 : -1;                    \
  }                                                                                       \
  __CW_MENDED int __cw_mended_quotient_##suffix(T __x, T __y) {                           \
    const T __unit = __builtin_elementwise_abs(__y);                                      \
    T __rest = __cw_math_fmod_##suffix(__builtin_elementwise_abs(__x), 128 * __unit);     \
    int __bits = 0;                                                                       \
    for (int __bit = 64; __bit > 0; __bit /= 2) {                                         \
      if (__rest >= __bit * __unit) __rest -= __bit * __unit, __bits += __bit;            \
    }                                                                                     \
    __bits += __rest > __unit - __rest || (__rest == __unit - __rest && __bits % 2 != 0); \
    return ((__x < 0) == (__y < 0) ? __bits : -__bits) % 128;                             \
  }
__CW_SECOND_RESULTS(float, f32)
__CW_IF_DOUBLE(__CW_SECOND_RESULTS(double, f64))
#undef __CW_SECOND_RESULTS
#endif

// These two are exact and short, so they need no library. In ldexp, a step down stops short of the
// subnormals unless the result is going to be zero anyway, so that it is rounded once.
#define __CW_EXACT(T, suffix, Bits, fraction_bits, bias)                                \
  __CW_MENDED T __cw_mended_ldexp_##suffix(T __x, int __n) {                            \
    _Pragma("unroll") for (int __i = 0; __i < 3; ++__i) {                               \
      const int __down = 1 - bias + (__i < 2 ? fraction_bits + 1 : 0);                  \
      const int __step = __n > bias ? bias : __n < 1 - bias ? __down : __n;             \
      __x *= __CW_BIT_CAST(T, (Bits)(__step + bias) << fraction_bits);                  \
      __n -= __step;                                                                    \
    }                                                                                   \
    return __x;                                                                         \
  }                                                                                     \
  __CW_MENDED T __cw_mended_nextafter_##suffix(T __x, T __y) {                          \
    if (!(__x < __y || __x > __y)) return __x == __y ? __y : __x + __y;                 \
    const Bits __bits =                                                                 \
        __CW_BIT_CAST(Bits, __x == 0 ? __builtin_elementwise_copysign(__x, __y) : __x); \
    return __CW_BIT_CAST(T, __bits + ((__bits < 0) == (__y > __x) ? -1 : 1));           \
  }
__CW_EXACT(float, f32, int, 23, 127)
__CW_IF_DOUBLE(__CW_EXACT(double, f64, long, 52, 1023))
#undef __CW_EXACT
