// Exact operations on the representation of float and double.
#pragma once

#include <crosswarp/c/limits.h>
#include <crosswarp/mended_math.h>

namespace __cw {

template <class _Fp>
struct Format;
template <>
struct Format<float> {
  using Bits = unsigned;
  static constexpr int fraction_bits = 23, bias = 127;
};
template <>
struct Format<double> {
  using Bits = unsigned long long;
  static constexpr int fraction_bits = 52, bias = 1023;
};

template <class _Fp>
__CW_COMMON auto bits_of(_Fp __x) {
  return __builtin_bit_cast(typename Format<_Fp>::Bits, __x);
}

template <class _Fp>
__CW_COMMON bool is_finite(_Fp __x) {
  return __builtin_elementwise_abs(__x) < _Fp(__builtin_inff());
}
template <class _Fp>
__CW_COMMON bool is_negative(_Fp __x) {
  return bits_of(__x) >> (8 * sizeof(_Fp) - 1);
}

/// The exponent of the leading bit of a finite number other than zero.
template <class _Fp>
__CW_COMMON int exponent_of(_Fp __x) {
  using _Form = Format<_Fp>;
  const auto __bits = bits_of(__builtin_elementwise_abs(__x));
  const int __field = __bits >> _Form::fraction_bits;
  const int __leading = 8 * sizeof(_Fp) - 1 - __builtin_clzg(__bits, 0);
  return (__field ? __field : __leading + 1 - _Form::fraction_bits) - _Form::bias;
}

/// `__x` times two to the `__exponent`, rounded once.
__CW_COMMON float scaled(float __x, int __exponent) {
  return __cw_mended_ldexp_f32(__x, __exponent);
}
__CW_COMMON double scaled(double __x, int __exponent) {
  return __cw_mended_ldexp_f64(__x, __exponent);
}

__CW_COMMON float toward(float __x, float __y) { return __cw_mended_nextafter_f32(__x, __y); }
__CW_COMMON double toward(double __x, double __y) { return __cw_mended_nextafter_f64(__x, __y); }

template <class _Fp>
__CW_COMMON _Fp split_exponent(_Fp __x, int* __exponent) {
  *__exponent = __x != 0 && is_finite(__x) ? exponent_of(__x) + 1 : 0;
  return scaled(__x, -*__exponent);
}

enum class Rounding { rn, rz, ru, rd };

/// -1, 0 or 1, and 0 for NaN.
template <class _Tp>
__CW_COMMON int sign_of(_Tp __x) {
  return (__x > 0) - (__x < 0);
}

/// The sign of `__exact - __nearest`, where `__nearest` is `__exact` converted.
template <class _Tp, class _Fp>
__CW_COMMON int conversion_excess(_Tp __exact, _Fp __nearest) {
  if constexpr (__is_integral(_Tp)) {
    constexpr _Fp __past_highest = _Fp(1ull << (8 * sizeof(_Tp) - 1)) * (_Tp(-1) < 0 ? 1 : 2);
    if (__nearest >= __past_highest) return -1;
  }
  return (__exact > _Tp(__nearest)) - (__exact < _Tp(__nearest));
}

/// Rounds in a direction, given the nearest number and the sign of what the exact one has over it.
template <class _Fp>
__CW_COMMON _Fp directed(Rounding __mode, _Fp __nearest, int __excess) {
  const bool __up = __mode == Rounding::ru || (__mode == Rounding::rz && is_negative(__nearest));
  const bool __moves = __mode != Rounding::rn && (__up ? __excess > 0 : __excess < 0);
  return __moves ? toward(__nearest, _Fp(__up ? INFINITY : -INFINITY)) : __nearest;
}

/// Truncates, saturates, and treats NaN as NVIDIA's hardware does.
template <class _Int, class _Fp>
__CW_COMMON _Int to_integer(_Fp __x) {
  constexpr bool __has_sign = _Int(-1) < 0;
  constexpr _Int __top_bit = _Int(1ull << (8 * sizeof(_Int) - 1));
  constexpr _Int __lowest = __has_sign ? __top_bit : 0, __highest = ~__lowest;
  constexpr _Int __for_nan = sizeof(_Int) == 8 || sizeof(_Fp) == 8 ? __top_bit : 0;
  constexpr _Fp __past_highest = 2 * _Fp(__highest / 2 + 1);
  const _Int __inside = _Int(__x > _Fp(__lowest) && __x < __past_highest ? __x : 0);
  const _Int __clamped = __x >= __past_highest  ? __highest
                         : __x <= _Fp(__lowest) ? __lowest
                                                : __inside;
  return __x != __x ? __for_nan : __clamped;
}

}  // namespace __cw
