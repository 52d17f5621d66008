// <limits>.
#pragma once

#include <crosswarp/std/type_traits.h>

struct __half;
struct __nv_bfloat16;

namespace std {

template <class _Tp>
struct __limits {
  static constexpr bool is_specialized = is_integral_v<_Tp>, is_integer = is_specialized;
  static constexpr bool is_exact = is_integer, is_bounded = is_integer, is_iec559 = false;
  static constexpr bool is_signed = is_signed_v<_Tp>,
                        is_modulo = is_unsigned_v<_Tp> && !is_same_v<_Tp, bool>;
  static constexpr bool has_infinity = false, has_quiet_NaN = false, has_signaling_NaN = false;
  static constexpr int digits = is_same_v<_Tp, bool> ? 1
                                : is_integer         ? 8 * sizeof(_Tp) - is_signed
                                                     : 0;
  static constexpr int digits10 = digits * 301 / 1000, max_digits10 = 0, radix = 2 * is_integer;
  static constexpr int min_exponent = 0, max_exponent = 0, min_exponent10 = 0, max_exponent10 = 0;

  static __CW_CONSTEXPR _Tp max() noexcept {
    if constexpr (is_integer) return _Tp(~0ull >> (64 - digits));
    return _Tp();
  }
  static __CW_CONSTEXPR _Tp min() noexcept {
    if constexpr (is_signed) return -max() - 1;
    return _Tp();
  }
  static __CW_CONSTEXPR _Tp lowest() noexcept { return min(); }
  static __CW_CONSTEXPR _Tp epsilon() noexcept { return _Tp(); }
  static __CW_CONSTEXPR _Tp round_error() noexcept { return _Tp(); }
  static __CW_CONSTEXPR _Tp denorm_min() noexcept { return _Tp(); }
  static __CW_CONSTEXPR _Tp infinity() noexcept { return _Tp(); }
  static __CW_CONSTEXPR _Tp quiet_NaN() noexcept { return _Tp(); }
  static __CW_CONSTEXPR _Tp signaling_NaN() noexcept { return _Tp(); }
};

/// The limits of any binary floating-point format, from the widths of its fields.
template <class _Tp, class _Bits, int _Fraction>
struct __float_limits {
  static constexpr bool is_specialized = true, is_integer = false, is_exact = false;
  static constexpr bool is_bounded = true, is_iec559 = true, is_signed = true, is_modulo = false;
  static constexpr bool has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true;
  static constexpr int digits = _Fraction + 1, radix = 2;
  static constexpr int digits10 = _Fraction * 301 / 1000, max_digits10 = digits * 301 / 1000 + 2;
  static constexpr int max_exponent = 1 << (8 * sizeof(_Bits) - _Fraction - 2),
                       min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = max_exponent * 301 / 1000;
  static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;

  static constexpr _Bits __unit = _Bits(1) << _Fraction,
                         __infinite = _Bits(2 * max_exponent - 1) * __unit;
  static __CW_CONSTEXPR _Tp __from(_Bits __bits) { return __builtin_bit_cast(_Tp, __bits); }

  static __CW_CONSTEXPR _Tp max() noexcept { return __from(__infinite - 1); }
  static __CW_CONSTEXPR _Tp min() noexcept { return __from(__unit); }
  static __CW_CONSTEXPR _Tp lowest() noexcept { return __from(~__unit); }
  static __CW_CONSTEXPR _Tp epsilon() noexcept { return __from((max_exponent - digits) * __unit); }
  static __CW_CONSTEXPR _Tp round_error() noexcept { return __from((max_exponent - 2) * __unit); }
  static __CW_CONSTEXPR _Tp denorm_min() noexcept { return __from(1); }
  static __CW_CONSTEXPR _Tp infinity() noexcept { return __from(__infinite); }
  static __CW_CONSTEXPR _Tp quiet_NaN() noexcept { return __from(__infinite + __unit / 2); }
  static __CW_CONSTEXPR _Tp signaling_NaN() noexcept { return __from(__infinite + __unit / 4); }
};
template <>
struct __limits<float> : __float_limits<float, unsigned, 23> {};
template <>
struct __limits<double> : __float_limits<double, unsigned long, 52> {};
template <>
struct __limits<long double> : __limits<double> {};
template <class _Tp>
  requires is_same_v<_Tp, __half>
struct __limits<_Tp> : __float_limits<_Tp, unsigned short, 10> {};
template <class _Tp>
  requires is_same_v<_Tp, __nv_bfloat16>
struct __limits<_Tp> : __float_limits<_Tp, unsigned short, 7> {};

template <class _Tp>
struct numeric_limits : __limits<remove_cv_t<_Tp>> {};

}  // namespace std
