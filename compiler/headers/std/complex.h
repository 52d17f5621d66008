// <complex>: arithmetic and the commonest functions, without C's special cases for infinities.
#pragma once

#include <crosswarp/std/algorithm.h>

namespace std {

template <class _Tp>
class complex {
 public:
  using value_type = _Tp;

  complex() = default;
  __CW_CONSTEXPR complex(_Tp __real_part, _Tp __imaginary = 0)
      : __re(__real_part), __im(__imaginary) {}
  template <class _Up>
  __CW_MEMBER explicit(sizeof(_Up) > sizeof(_Tp)) constexpr complex(const complex<_Up>& __other)
      : __re(__other.real()), __im(__other.imag()) {}

  __CW_CONSTEXPR _Tp real() const { return __re; }
  __CW_CONSTEXPR _Tp imag() const { return __im; }
  __CW_CONSTEXPR void real(_Tp __value) { __re = __value; }
  __CW_CONSTEXPR void imag(_Tp __value) { __im = __value; }

  __CW_CONSTEXPR complex operator+() const { return *this; }
  __CW_CONSTEXPR complex operator-() const { return {-__re, -__im}; }
  friend __CW_CONSTEXPR bool operator==(complex __a, complex __b) {
    return __a.__re == __b.__re && __a.__im == __b.__im;
  }
  friend __CW_CONSTEXPR complex operator+(complex __a, complex __b) {
    return {__a.__re + __b.__re, __a.__im + __b.__im};
  }
  friend __CW_CONSTEXPR complex operator-(complex __a, complex __b) { return __a + -__b; }
  friend __CW_CONSTEXPR complex operator*(complex __a, _Tp __b) {
    return {__a.__re * __b, __a.__im * __b};
  }
  friend __CW_CONSTEXPR complex operator*(_Tp __a, complex __b) { return __b * __a; }
  friend __CW_CONSTEXPR complex operator*(complex __a, complex __b) {
    return {__a.__re * __b.__re - __a.__im * __b.__im, __a.__re * __b.__im + __a.__im * __b.__re};
  }
  friend __CW_CONSTEXPR complex operator/(complex __a, _Tp __b) {
    return {__a.__re / __b, __a.__im / __b};
  }
  friend __CW_MEMBER complex operator/(complex __a, complex __b) {
    const complex __unit = __b / fmax(fabs(__b.__re), fabs(__b.__im));
    return __a * complex(__unit.__re, -__unit.__im) /
           (__unit.__re * __b.__re + __unit.__im * __b.__im);
  }

#define __CW_ASSIGNMENT(symbol)                                     \
  template <class _Up>                                              \
  __CW_CONSTEXPR complex& operator symbol##=(const _Up & __other) { \
    return *this = *this symbol __other;                            \
  }
  __CW_ASSIGNMENT(+)
  __CW_ASSIGNMENT(-)
  __CW_ASSIGNMENT(*)
  __CW_ASSIGNMENT(/)
#undef __CW_ASSIGNMENT

 private:
  _Tp __re = 0, __im = 0;
};

template <class _Tp>
__CW_MEMBER complex<_Tp> polar(_Tp __length, _Tp __angle = 0) {
  return {__length * cos(__angle), __length * sin(__angle)};
}

// A value is an expression of `__z` and of its parts `__x` and `__y`.
#define __CW_OF_COMPLEX(Result, name, ...)           \
  template <class _Tp>                               \
  __CW_MEMBER Result name(const complex<_Tp>& __z) { \
    const _Tp __x = __z.real(), __y = __z.imag();    \
    return __VA_ARGS__;                              \
  }
__CW_OF_COMPLEX(_Tp, real, __x)
__CW_OF_COMPLEX(_Tp, imag, __y)
__CW_OF_COMPLEX(_Tp, abs, hypot(__x, __y))
__CW_OF_COMPLEX(_Tp, arg, atan2(__y, __x))
__CW_OF_COMPLEX(_Tp, norm, __x* __x + __y * __y)
__CW_OF_COMPLEX(complex<_Tp>, conj, {__x, -__y})
__CW_OF_COMPLEX(complex<_Tp>, exp, polar(exp(__x), __y))
__CW_OF_COMPLEX(complex<_Tp>, log, {log(abs(__z)), arg(__z)})
__CW_OF_COMPLEX(complex<_Tp>, sqrt, polar(sqrt(abs(__z)), arg(__z) / 2))
__CW_OF_COMPLEX(complex<_Tp>, sin, {sin(__x) * cosh(__y), cos(__x) * sinh(__y)})
__CW_OF_COMPLEX(complex<_Tp>, cos, {cos(__x) * cosh(__y), -sin(__x) * sinh(__y)})
#undef __CW_OF_COMPLEX

template <class _Tp, class _Exponent>
__CW_MEMBER complex<_Tp> pow(const complex<_Tp>& __z, const _Exponent& __exponent) {
  return __z == _Tp(0) ? __z : exp(log(__z) * __exponent);
}

}  // namespace std
