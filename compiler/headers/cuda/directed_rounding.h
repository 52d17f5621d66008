// Conversions to integers, and conversions and arithmetic that round up, down or toward zero.
//
// PTX has an instruction for each. Elsewhere the result to nearest moves by one step, if the exact
// sign of its error says so.
#pragma once

#include <crosswarp/cuda/math.h>

namespace __cw {

/// Adds `__addend` to `__sum`, and leaves what the rounding lost in `__addend`.
template <class _Fp>
__CW_COMMON void add_exactly(_Fp& __sum, _Fp& __addend) {
#pragma clang fp contract(off)
  const _Fp __rounded = __sum + __addend, __part = __rounded - __sum;
  __addend = (__sum - (__rounded - __part)) + (__addend - __part);
  __sum = __rounded;
}

/// The sign of `__a * __b + __c - __nearest`, where `__nearest` is `__a * __b + __c` rounded, or is
/// zero. An infinite or NaN operand makes the operation exact.
template <class _Fp>
__CW_COMMON int fma_excess(_Fp __a, _Fp __b, _Fp __c, _Fp __nearest) {
#pragma clang fp contract(off)
  if (!is_finite(__a) || !is_finite(__b) || !is_finite(__c)) return 0;
  if (!is_finite(__nearest)) return -sign_of(__nearest);
  if (__a == 0 || __b == 0) return sign_of(__c - __nearest);

  // With the product scaled to about one, nothing below overflows or underflows.
  constexpr int __digits = Format<_Fp>::fraction_bits + 1;
  const int __scale = exponent_of(__a) + exponent_of(__b);
  const int __gap = __c == 0 ? 0 : exponent_of(__c) - __scale;
  if (__gap > __digits + 4) return __c == __nearest ? sign_of(__a) * sign_of(__b) : sign_of(__c);
  __a = scaled(__a, -exponent_of(__a));
  __b = scaled(__b, -exponent_of(__b));
  __c =
      __gap < -3 * __digits ? copysign(scaled(_Fp(1), -3 * __digits), __c) : scaled(__c, -__scale);

  // The terms become an expansion whose parts do not overlap, so the largest one has the sign.
  _Fp __terms[] = {fma(__a, __b, -(__a * __b)), __a * __b, __c, -scaled(__nearest, -__scale)};
  add_exactly(__terms[2], __terms[0]);
  add_exactly(__terms[2], __terms[1]);
  add_exactly(__terms[3], __terms[0]);
  add_exactly(__terms[3], __terms[1]);
  add_exactly(__terms[3], __terms[2]);
  return sign_of(__terms[3]   ? __terms[3]
                 : __terms[2] ? __terms[2]
                 : __terms[1] ? __terms[1]
                              : __terms[0]);
}

template <class _Fp>
__CW_COMMON _Fp directed_fma(Rounding __mode, _Fp __a, _Fp __b, _Fp __c) {
  const _Fp __nearest = fma(__a, __b, __c);
  const int __excess = fma_excess(__a, __b, __c, __nearest);
  // Rounding down makes the zero of a cancellation negative.
  if (__mode == Rounding::rd && __nearest == 0 && __excess == 0) {
    return is_negative(__c) || is_negative(__a) != is_negative(__b) ? -_Fp(0) : _Fp(0);
  }
  return directed(__mode, __nearest, __excess);
}

template <class _Fp>
__CW_COMMON _Fp directed_mul(Rounding __mode, _Fp __x, _Fp __y) {
  return directed_fma(__mode, __x, __y, __mode == Rounding::rd ? _Fp(0) : -_Fp(0));
}
template <class _Fp>
__CW_COMMON _Fp directed_add(Rounding __mode, _Fp __x, _Fp __y) {
  return directed_fma(__mode, __x, _Fp(1), __y);
}
template <class _Fp>
__CW_COMMON _Fp directed_sub(Rounding __mode, _Fp __x, _Fp __y) {
  return directed_add(__mode, __x, -__y);
}
template <class _Fp>
__CW_COMMON _Fp directed_div(Rounding __mode, _Fp __x, _Fp __y) {
  const _Fp __nearest = __x / __y;
  const bool __overflows = !is_finite(__nearest) && is_finite(__x) && __y != 0;
  return directed(
      __mode, __nearest,
      __overflows ? -sign_of(__nearest) : fma_excess(-__nearest, __y, __x, _Fp(0)) * sign_of(__y));
}
template <class _Fp>
__CW_COMMON _Fp directed_rcp(Rounding __mode, _Fp __x) {
  return directed_div(__mode, _Fp(1), __x);
}
template <class _Fp>
__CW_COMMON _Fp directed_sqrt(Rounding __mode, _Fp __x) {
  const _Fp __nearest = sqrt(__x);
  return directed(__mode, __nearest, fma_excess(-__nearest, __nearest, __x, _Fp(0)));
}
template <class _Fp, class _Tp>
__CW_COMMON _Fp directed_conversion(Rounding __mode, _Tp __x) {
  return directed(__mode, _Fp(__x), conversion_excess(__x, _Fp(__x)));
}

}  // namespace __cw

#if __CW_SM
#define __CW_EITHER(T, constraint, instruction, portable, ...) \
  T __result;                                                  \
  asm(instruction : "=" constraint(__result) : __VA_ARGS__);   \
  return __result;
#else
#define __CW_EITHER(T, constraint, instruction, portable, ...) return portable;
#endif

#define __CW_TO_INTEGER(name, To, to, ptx_to, From, from, ptx_from, mode, ptx_mode, whole) \
  __CW_DEVICE To name##_##mode(From __x) {                                                 \
    __CW_EITHER(To, to, "cvt." ptx_mode "i." ptx_to "." ptx_from " %0, %1;",               \
                __cw::to_integer<To>(whole(__x)), from(__x))                               \
  }
#define __CW_TO_INTEGERS(source, ...)                               \
  __CW_TO_INTEGER(source##2int, int, "r", "s32", __VA_ARGS__)       \
  __CW_TO_INTEGER(source##2uint, unsigned, "r", "u32", __VA_ARGS__) \
  __CW_TO_INTEGER(source##2ll, long long, "l", "s64", __VA_ARGS__)  \
  __CW_TO_INTEGER(source##2ull, unsigned long long, "l", "u64", __VA_ARGS__)

#define __CW_TO_FLOAT(name, From, from, ptx_from, To, to, ptx_to, mode, ptx_mode)    \
  __CW_DEVICE To name##_##mode(From __x) {                                           \
    __CW_EITHER(To, to, "cvt." ptx_mode "." ptx_to "." ptx_from " %0, %1;",          \
                __cw::directed_conversion<To>(__cw::Rounding::mode, __x), from(__x)) \
  }

#define __CW_UNARY_OPERATION(prefix, name, T, reg, ptx_type, mode, ptx_mode) \
  __CW_DEVICE T prefix##name##_##mode(T __x) {                               \
    __CW_EITHER(T, reg, #name "." ptx_mode "." ptx_type " %0, %1;",          \
                __cw::directed_##name(__cw::Rounding::mode, __x), reg(__x))  \
  }
#define __CW_BINARY_OPERATION(prefix, name, T, reg, ptx_type, mode, ptx_mode)              \
  __CW_DEVICE T prefix##name##_##mode(T __x, T __y) {                                      \
    __CW_EITHER(T, reg, #name "." ptx_mode "." ptx_type " %0, %1, %2;",                    \
                __cw::directed_##name(__cw::Rounding::mode, __x, __y), reg(__x), reg(__y)) \
  }
#define __CW_FMA_OPERATION(name, T, reg, ptx_type, mode, ptx_mode)                           \
  __CW_DEVICE T name##_##mode(T __x, T __y, T __z) {                                         \
    __CW_EITHER(T, reg, "fma." ptx_mode "." ptx_type " %0, %1, %2, %3;",                     \
                __cw::directed_fma(__cw::Rounding::mode, __x, __y, __z), reg(__x), reg(__y), \
                reg(__z))                                                                    \
  }

#define __CW_OPERATIONS(prefix, fma_name, target, ...)             \
  __CW_BINARY_OPERATION(prefix, add, __VA_ARGS__)                  \
  __CW_BINARY_OPERATION(prefix, sub, __VA_ARGS__)                  \
  __CW_BINARY_OPERATION(prefix, mul, __VA_ARGS__)                  \
  __CW_BINARY_OPERATION(prefix, div, __VA_ARGS__)                  \
  __CW_UNARY_OPERATION(prefix, rcp, __VA_ARGS__)                   \
  __CW_UNARY_OPERATION(prefix, sqrt, __VA_ARGS__)                  \
  __CW_FMA_OPERATION(fma_name, __VA_ARGS__)                        \
  __CW_TO_FLOAT(__ll2##target, long long, "l", "s64", __VA_ARGS__) \
  __CW_TO_FLOAT(__ull2##target, unsigned long long, "l", "u64", __VA_ARGS__)

#define __CW_DIRECTION(mode, ptx_mode, whole)                                          \
  __CW_TO_INTEGERS(__float, float, "f", "f32", mode, ptx_mode, whole)                  \
  __CW_TO_INTEGERS(__double, double, "d", "f64", mode, ptx_mode, whole)                \
  __CW_OPERATIONS(__f, __fmaf, float, float, "f", "f32", mode, ptx_mode)               \
  __CW_OPERATIONS(__d, __fma, double, double, "d", "f64", mode, ptx_mode)              \
  __CW_TO_FLOAT(__int2float, int, "r", "s32", float, "f", "f32", mode, ptx_mode)       \
  __CW_TO_FLOAT(__uint2float, unsigned, "r", "u32", float, "f", "f32", mode, ptx_mode) \
  __CW_TO_FLOAT(__double2float, double, "d", "f64", float, "f", "f32", mode, ptx_mode)

__CW_TO_INTEGERS(__float, float, "f", "f32", rn, "rn", rint)
__CW_TO_INTEGERS(__double, double, "d", "f64", rn, "rn", rint)
__CW_DIRECTION(rz, "rz", trunc)
__CW_DIRECTION(ru, "rp", ceil)
__CW_DIRECTION(rd, "rm", floor)
