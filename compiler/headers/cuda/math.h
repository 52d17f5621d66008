// The C and C++ math library, with min, max and abs.
#pragma once

#include <crosswarp/c/limits.h>
#include <crosswarp/cuda/float_format.h>

// The fast forms, which fast_math also puts in place of the accurate ones.
__CW_COMMON float __sinf(float __x) { return __cw_math_native_sin_f32(__x); }
__CW_COMMON float __cosf(float __x) { return __cw_math_native_cos_f32(__x); }
__CW_COMMON float __exp2f(float __x) { return __cw_math_native_exp2_f32(__x); }
__CW_COMMON float __log2f(float __x) { return __cw_math_native_log2_f32(__x); }
__CW_COMMON float __fdividef(float __x, float __y) { return __cw_math_native_divide_f32(__x, __y); }
__CW_COMMON float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }
__CW_COMMON float __expf(float __x) { return __exp2f(__x * float(M_LOG2E)); }
__CW_COMMON float __exp10f(float __x) { return __exp2f(__x * float(M_LN10 / M_LN2)); }
__CW_COMMON float __logf(float __x) { return __log2f(__x) * float(M_LN2); }
__CW_COMMON float __log10f(float __x) { return __log2f(__x) * float(M_LN2 / M_LN10); }
__CW_COMMON float __powf(float __x, float __y) { return __exp2f(__y * __log2f(__x)); }
__CW_COMMON float __tanhf(float __x) { return __cw_math_tanh_f32(__x); }
__CW_COMMON void __sincosf(float __x, float* __sine, float* __cosine) {
  *__sine = __sinf(__x);
  *__cosine = __cosf(__x);
}

#ifdef __CROSSWARP_FAST_MATH__
#undef __cw_math_exp_f32
#undef __cw_math_exp2_f32
#define __cw_math_sin_f32 __sinf
#define __cw_math_cos_f32 __cosf
#define __cw_math_tan_f32 __tanf
#define __cw_math_exp_f32 __expf
#define __cw_math_exp2_f32 __exp2f
#define __cw_math_exp10_f32 __exp10f
#define __cw_math_log_f32 __logf
#define __cw_math_log2_f32 __log2f
#define __cw_math_log10_f32 __log10f
#define __cw_math_pow_f32 __powf
#define __cw_math_rsqrt_f32 __cw_math_native_rsqrt_f32
#endif

namespace __cw {

/// The type in which C++ computes a function of mixed arguments: double, if they are all numbers.
template <bool _Numbers>
struct Promotion {};
template <>
struct Promotion<true> {
  using type = double;
};
template <class... _Ts>
using Promoted = typename Promotion<((__is_arithmetic(_Ts) || __is_enum(_Ts)) && ...)>::type;

}  // namespace __cw

// Each function has four forms: `namef`, and `name` of floats, of doubles and of other numbers.
// The values are expressions of `__x` and `__y`.
#define __CW_FORMS_1(Result, name, of_float, of_double)              \
  __CW_COMMON Result(float) name##f(float __x) { return of_float; }  \
  __CW_COMMON Result(float) name(float __x) { return name##f(__x); } \
  __CW_COMMON Result(double) name(double __x) { return of_double; }  \
  template <class _Tp, class _Fp = __cw::Promoted<_Tp>>              \
  __CW_COMMON Result(_Fp) name(_Tp __x) {                            \
    return name(_Fp(__x));                                           \
  }
#define __CW_FORMS_2(name, of_float, of_double)                              \
  __CW_COMMON float name##f(float __x, float __y) { return of_float; }       \
  __CW_COMMON float name(float __x, float __y) { return name##f(__x, __y); } \
  __CW_COMMON double name(double __x, double __y) { return of_double; }      \
  template <class _Tp, class _Up, class _Fp = __cw::Promoted<_Tp, _Up>>      \
  __CW_COMMON _Fp name(_Tp __x, _Up __y) {                                   \
    return name(_Fp(__x), _Fp(__y));                                         \
  }
#define __CW_SAME(T) T
#define __CW_INT(T) int
#define __CW_LONG(T) long
#define __CW_LONG_LONG(T) long long

#define __CW_LIBRARY(name) \
  __CW_FORMS_1(__CW_SAME, name, __cw_math_##name##_f32(__x), __cw_math_##name##_f64(__x))
__CW_UNARY_MATH(__CW_LIBRARY)
#undef __CW_LIBRARY
#define __CW_LIBRARY(name) \
  __CW_FORMS_2(name, __cw_math_##name##_f32(__x, __y), __cw_math_##name##_f64(__x, __y))
__CW_BINARY_MATH(__CW_LIBRARY)
#undef __CW_LIBRARY

#define __CW_UNARY(Result, name, value) __CW_FORMS_1(Result, name, value, value)
#define __CW_BINARY(name, value) __CW_FORMS_2(name, value, value)

__CW_UNARY(__CW_SAME, ceil, __builtin_elementwise_ceil(__x))
__CW_UNARY(__CW_SAME, fabs, __builtin_elementwise_abs(__x))
__CW_UNARY(__CW_SAME, floor, __builtin_elementwise_floor(__x))
__CW_UNARY(__CW_SAME, rint, __builtin_elementwise_rint(__x))
__CW_UNARY(__CW_SAME, nearbyint, rint(__x))
__CW_UNARY(__CW_SAME, round, __builtin_elementwise_round(__x))
__CW_UNARY(__CW_SAME, sqrt, __builtin_elementwise_sqrt(__x))
__CW_UNARY(__CW_SAME, trunc, __builtin_elementwise_trunc(__x))
__CW_UNARY(__CW_LONG, lrint, __cw::to_integer<long>(rint(__x)))
__CW_UNARY(__CW_LONG, lround, __cw::to_integer<long>(round(__x)))
__CW_UNARY(__CW_LONG_LONG, llrint, lrint(__x))
__CW_UNARY(__CW_LONG_LONG, llround, lround(__x))
__CW_UNARY(__CW_INT, ilogb,
           __x == 0 || __x != __x ? INT_MIN
           : __cw::is_finite(__x) ? __cw::exponent_of(__x)
                                  : INT_MAX)
__CW_UNARY(__CW_SAME, logb,
           __x == 0               ? -INFINITY
           : __cw::is_finite(__x) ? __cw::exponent_of(__x)
                                  : fabs(__x))

__CW_BINARY(copysign, __builtin_elementwise_copysign(__x, __y))
__CW_BINARY(fmax, __builtin_elementwise_max(__x, __y))
__CW_BINARY(fmin, __builtin_elementwise_min(__x, __y))
__CW_BINARY(fdim, __x <= __y ? 0 : __x - __y)
__CW_BINARY(nextafter, __cw::toward(__x, __y))

namespace __cw {

/// A float to an integer power stays a float, as it does in CUDA and did in C++98.
template <class _Fp>
__CW_COMMON _Fp integer_power(_Fp __x, int __n) {
  if (__n == 2) return __x * __x;
  // A large exponent may lose its parity when it is rounded.
  return copysign(pow(fabs(__x), _Fp(__n)), __n % 2 ? __x : _Fp(1));
}

/// The remainder, and the low three bits of the quotient that it belongs to.
template <class _Fp>
__CW_COMMON _Fp remainder_and_quotient(_Fp __x, _Fp __y, int* __quotient) {
  const _Fp __divisor = fabs(__y), __reduced = fmod(fabs(__x), 8 * __divisor);
  const _Fp __whole = rint(__reduced / __divisor - remainder(__reduced, __divisor) / __divisor);
  const int __low_bits = to_integer<int>(__whole) & 7;
  *__quotient = is_negative(__x) != is_negative(__y) ? -__low_bits : __low_bits;
  return remainder(__x, __y);
}

}  // namespace __cw

#define __CW_OTHER_SIGNATURES(T, suffix)                                                  \
  __CW_COMMON T fma##suffix(T __x, T __y, T __z) {                                        \
    return __builtin_elementwise_fma(__x, __y, __z);                                      \
  }                                                                                       \
  __CW_COMMON T ldexp##suffix(T __x, int __n) { return __cw::scaled(__x, __n); }          \
  __CW_COMMON T scalbn##suffix(T __x, int __n) { return __cw::scaled(__x, __n); }         \
  __CW_COMMON T scalbln##suffix(T __x, long __n) {                                        \
    return __cw::scaled(__x, __n > INT_MAX ? INT_MAX : __n < INT_MIN ? INT_MIN : __n);    \
  }                                                                                       \
  __CW_COMMON T frexp##suffix(T __x, int* __n) { return __cw::split_exponent(__x, __n); } \
  __CW_COMMON T modf##suffix(T __x, T* __whole) {                                         \
    *__whole = trunc(__x);                                                                \
    return copysign(__x == *__whole ? 0 : __x - *__whole, __x);                           \
  }                                                                                       \
  __CW_COMMON T remquo##suffix(T __x, T __y, int* __quotient) {                           \
    return __cw::remainder_and_quotient(__x, __y, __quotient);                            \
  }                                                                                       \
  __CW_COMMON void sincos##suffix(T __x, T* __sine, T* __cosine) {                        \
    *__sine = sin(__x), *__cosine = cos(__x);                                             \
  }                                                                                       \
  __CW_COMMON void sincospi##suffix(T __x, T* __sine, T* __cosine) {                      \
    *__sine = sinpi(__x), *__cosine = cospi(__x);                                         \
  }
__CW_OTHER_SIGNATURES(float, f)
__CW_OTHER_SIGNATURES(float, )
__CW_OTHER_SIGNATURES(double, )
#undef __CW_OTHER_SIGNATURES

template <class _Tp, class _Up, class _Vp, class _Fp = __cw::Promoted<_Tp, _Up, _Vp>>
__CW_COMMON _Fp fma(_Tp __x, _Up __y, _Vp __z) {
  return fma(_Fp(__x), _Fp(__y), _Fp(__z));
}
template <class _Tp, class _Fp = __cw::Promoted<_Tp>>
__CW_COMMON _Fp ldexp(_Tp __x, int __n) {
  return ldexp(_Fp(__x), __n);
}
__CW_COMMON float pow(float __x, int __n) { return __cw::integer_power(__x, __n); }
__CW_COMMON double pow(double __x, int __n) { return __cw::integer_power(__x, __n); }
__CW_COMMON float nanf(const char*) { return NAN; }
__CW_COMMON double nan(const char*) { return NAN; }

#define __CW_CLASSIFY(Result, name, value)              \
  __CW_COMMON Result name(float __x) { return value; }  \
  __CW_COMMON Result name(double __x) { return value; } \
  template <class _Tp, class _Fp = __cw::Promoted<_Tp>> \
  __CW_COMMON Result name(_Tp __x) {                    \
    return name(_Fp(__x));                              \
  }
__CW_CLASSIFY(bool, isnan, __x != __x)
__CW_CLASSIFY(bool, isinf, fabs(__x) == INFINITY)
__CW_CLASSIFY(bool, isfinite, __cw::is_finite(__x))
__CW_CLASSIFY(bool, signbit, __cw::is_negative(__x))
__CW_CLASSIFY(bool, isnormal,
              isfinite(__x) && fabs(__x) >= decltype(__x)(sizeof(__x) == 4 ? FLT_MIN : DBL_MIN))
__CW_CLASSIFY(int, fpclassify,
              isnan(__x)      ? FP_NAN
              : isinf(__x)    ? FP_INFINITE
              : isnormal(__x) ? FP_NORMAL
              : __x == 0      ? FP_ZERO
                              : FP_SUBNORMAL)
#undef __CW_CLASSIFY

#define __CW_COMPARE(name, value)           \
  template <class _Tp, class _Up>           \
  __CW_COMMON bool name(_Tp __x, _Up __y) { \
    return value;                           \
  }
__CW_COMPARE(isgreater, __x > __y)
__CW_COMPARE(isgreaterequal, __x >= __y)
__CW_COMPARE(isless, __x < __y)
__CW_COMPARE(islessequal, __x <= __y)
__CW_COMPARE(islessgreater, __x<__y || __x> __y)
__CW_COMPARE(isunordered, __x != __x || __y != __y)
#undef __CW_COMPARE

__CW_COMMON int abs(int __x) { return __builtin_elementwise_abs(__x); }
__CW_COMMON long abs(long __x) { return __builtin_elementwise_abs(__x); }
__CW_COMMON long long abs(long long __x) { return __builtin_elementwise_abs(__x); }
__CW_COMMON float abs(float __x) { return fabs(__x); }
__CW_COMMON double abs(double __x) { return fabs(__x); }
__CW_COMMON long labs(long __x) { return abs(__x); }
__CW_COMMON long long llabs(long long __x) { return abs(__x); }

#define __CW_EXTREMES(prefix, Result, X, Y)                                               \
  __CW_COMMON Result prefix##min(X __x, Y __y) {                                          \
    return __builtin_elementwise_min(static_cast<Result>(__x), static_cast<Result>(__y)); \
  }                                                                                       \
  __CW_COMMON Result prefix##max(X __x, Y __y) {                                          \
    return __builtin_elementwise_max(static_cast<Result>(__x), static_cast<Result>(__y)); \
  }
#define __CW_MIXED_EXTREMES(Weak, Strong) \
  __CW_EXTREMES(, Weak, Weak, Weak)       \
  __CW_EXTREMES(, Strong, Strong, Strong) \
  __CW_EXTREMES(, Strong, Weak, Strong)   \
  __CW_EXTREMES(, Strong, Strong, Weak)
__CW_MIXED_EXTREMES(int, unsigned)
__CW_MIXED_EXTREMES(long, unsigned long)
__CW_MIXED_EXTREMES(long long, unsigned long long)
__CW_MIXED_EXTREMES(float, double)
__CW_EXTREMES(u, unsigned, unsigned, unsigned)
__CW_EXTREMES(ll, long long, long long, long long)
__CW_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
#undef __CW_MIXED_EXTREMES
#undef __CW_EXTREMES

namespace std {
using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign,
    ::cos, ::cosh, ::erf, ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::fdim, ::floor, ::fma, ::fmax,
    ::fmin, ::fmod, ::fpclassify, ::frexp, ::hypot, ::ilogb, ::isfinite, ::isgreater,
    ::isgreaterequal, ::isinf, ::isless, ::islessequal, ::islessgreater, ::isnan, ::isnormal,
    ::isunordered, ::labs, ::ldexp, ::lgamma, ::llabs, ::llrint, ::llround, ::log, ::log10, ::log1p,
    ::log2, ::logb, ::lrint, ::lround, ::modf, ::nan, ::nearbyint, ::nextafter, ::pow, ::remainder,
    ::remquo, ::rint, ::round, ::scalbln, ::scalbn, ::signbit, ::sin, ::sinh, ::sqrt, ::tan, ::tanh,
    ::tgamma, ::trunc;
using ::acosf, ::acoshf, ::asinf, ::asinhf, ::atan2f, ::atanf, ::atanhf, ::cbrtf, ::ceilf,
    ::copysignf, ::cosf, ::coshf, ::erfcf, ::erff, ::exp2f, ::expf, ::expm1f, ::fabsf, ::fdimf,
    ::floorf, ::fmaf, ::fmaxf, ::fminf, ::fmodf, ::frexpf, ::hypotf, ::ldexpf, ::lgammaf, ::log10f,
    ::log1pf, ::log2f, ::logf, ::lrintf, ::lroundf, ::modff, ::nanf, ::nearbyintf, ::nextafterf,
    ::powf, ::remainderf, ::rintf, ::roundf, ::sinf, ::sinhf, ::sqrtf, ::tanf, ::tanhf, ::tgammaf,
    ::truncf;
using ::ilogbf, ::llrintf, ::llroundf, ::logbf, ::remquof, ::scalblnf, ::scalbnf;

template <class _Tp, class _Up, class _Vp, class = __cw::Promoted<_Tp, _Up, _Vp>>
__CW_COMMON auto hypot(_Tp __x, _Up __y, _Vp __z) {
  using _Fp = decltype(::fma(__x, __y, __z));
  return ::hypot(::hypot(_Fp(__x), _Fp(__y)), _Fp(__z));
}
}  // namespace std
