// The Bessel functions, from their recurrences and series, in double.
#pragma once

#include <crosswarp/cuda/special_functions.h>

namespace __cw {

/// From here on, twenty terms of Hankel's expansion reach the last bit.
constexpr double bessel_far = 25;

/// The functions of both kinds, of orders 0 and 1.
template <class _Fp>
struct Cylinder {
  _Fp __j[2], __y[2];
};

/// The ratio of term `__k` of Hankel's expansion to the one before.
template <class _Fp>
__CW_COMMON _Fp hankel_ratio(int __order, int __k, _Fp __x) {
  return (4 * __order * __order - (2 * __k - 1) * (2 * __k - 1)) / (8 * __k * __x);
}

template <class _Fp>
__CW_COMMON Cylinder<_Fp> far_cylinder(_Fp __x) {
  if (__x == INFINITY) return {};
  const _Fp __scale = M_2_SQRTPI / 2 / sqrt(__x), __sine = sin(__x), __cosine = cos(__x);
  _Fp __real_part = __cosine + __sine, __imaginary = __sine - __cosine;
  Cylinder<_Fp> __result;
#pragma unroll
  for (int __order = 0; __order < 2; ++__order) {
    _Fp __p = 1, __q = 0;
#pragma unroll 1
    for (int __k = 20; __k > 0; --__k) {
      const _Fp __ratio = hankel_ratio(__order, __k, __x), __turned = __ratio * __p;
      __p = 1 - __ratio * __q, __q = __turned;
    }
    __result.__j[__order] = __scale * (__p * __real_part - __q * __imaginary);
    __result.__y[__order] = __scale * (__p * __imaginary + __q * __real_part);
    const _Fp __next = __imaginary;
    __imaginary = -__real_part, __real_part = __next;
  }
  return __result;
}

/// Miller's recurrence runs down from an order at which J is negligible, and on its way gathers
/// Neumann's series for Y. `__x` is not negative.
template <class _Fp>
__CW_COMMON Cylinder<_Fp> cylinder(_Fp __x) {
  if (!(__x < bessel_far)) return far_cylinder(__x);
  if (__x == 0) return {{1, 0}, {-INFINITY, -INFINITY}};
  constexpr _Fp __euler = 0.5772156649015329;
  const _Fp __log = log(__x) + (__euler - M_LN2);
  if (__x < 1e-9) return {{1, __x / 2}, {M_2_PI * __log, -M_2_PI / __x}};

  _Fp __even = 1e-280, __odd = 0, __norm = 0, __sums[2] = {};
  for (int __k = int(__x) / 2 + 21; __k > 0; --__k) {
    const _Fp __below = 4 * __k / __x * __even - __odd, __weight = _Fp(__k % 2 ? -1 : 1) / __k;
    __norm += 2 * __even;
    __sums[0] += __weight * __even;
    __sums[1] += __weight * (__below - __odd);
    __odd = __below;
    __even = (4 * __k - 2) / __x * __odd - __even;
  }
  __norm += __even;
  const _Fp __j0 = __even / __norm, __j1 = __odd / __norm;
  return {{__j0, __j1},
          {M_2_PI * (__log * __j0 - 2 * __sums[0] / __norm),
           M_2_PI * (__log * __j1 - __j0 / __x + __sums[1] / __norm)}};
}

/// Goes up from orders 0 and 1, which is stable for Y, and for J up to the order `__x`.
template <class _Fp>
__CW_COMMON _Fp raise_order(const _Fp (&__start)[2], int __order, _Fp __x) {
  _Fp __here = __start[0], __above = __start[1];
  for (int __k = 1; __k <= __order && is_finite(__here); ++__k) {
    const _Fp __next = 2 / __x * __k * __above - __here;
    __here = __above, __above = __next;
  }
  return __here;
}

template <class _Fp>
__CW_COMMON _Fp bessel_j(int __order, _Fp __x) {
  if (__order < 0) return NAN;
  const _Fp __size = fabs(__x);
  const int __stable = __order > 1 && __size < __order ? int(__size) : __order;
  _Fp __result = raise_order(cylinder(__size).__j, __stable, __size);
  if (__stable < __order) {
    // The ratios of the remaining orders come down a continued fraction.
    _Fp __ratio = 0;
    for (long __k = __order + 20l + int(sqrt(_Fp(40) * __order)); __k > __stable; --__k) {
      __ratio = __size / (2 * __k - __size * __ratio);
      if (__k <= __order) __result *= __ratio;
    }
  }
  return __order % 2 && is_negative(__x) ? -__result : __result;
}

template <class _Fp>
__CW_COMMON _Fp bessel_y(int __order, _Fp __x) {
  return __order < 0 || __x < 0 ? NAN : raise_order(cylinder(__x).__y, __order, __x);
}

/// Of order 0 or 1.
template <class _Fp>
__CW_COMMON _Fp bessel_i(int __order, _Fp __x) {
  const _Fp __size = fabs(__x), __sign = __order ? copysign(_Fp(1), __x) : 1;
  _Fp __sum = 1;
  if (__size < bessel_far) {
    const _Fp __half = __size / 2;
#pragma unroll 1
    for (int __k = 45; __k > 0; --__k)
      __sum = fma(__half / __k * __sum, __half / (__k + __order), _Fp(1));
    return __order ? __x / 2 * __sum : __sum;
  }
  if (__size > 720) return __sign * INFINITY;
#pragma unroll 1
  for (int __k = 20; __k > 0; --__k)
    __sum = fma(-hankel_ratio(__order, __k, __size), __sum, _Fp(1));
  // The exponential alone would overflow before the result does.
  const _Fp __root = exp(__size / 2);
  return __sign * __root * __sum / sqrt(2 * M_PI * __size) * __root;
}

}  // namespace __cw

__CW_SPECIAL(j0, __cw::bessel_j<double>(0, __x))
__CW_SPECIAL(j1, __cw::bessel_j<double>(1, __x))
__CW_SPECIAL(y0, __cw::bessel_y<double>(0, __x))
__CW_SPECIAL(y1, __cw::bessel_y<double>(1, __x))
__CW_SPECIAL(cyl_bessel_i0, __cw::bessel_i<double>(0, __x))
__CW_SPECIAL(cyl_bessel_i1, __cw::bessel_i<double>(1, __x))

#ifdef __CW_LIBDEVICE
#define __CW_OF_ORDER(kind, T, suffix, width)         \
  __CW_PURE T __cw_math_##kind##n_##width(int, T);    \
  __CW_COMMON T kind##n##suffix(int __order, T __x) { \
    return __cw_math_##kind##n_##width(__order, __x); \
  }
#else
#define __CW_OF_ORDER(kind, T, suffix, width)         \
  __CW_COMMON T kind##n##suffix(int __order, T __x) { \
    return __cw::bessel_##kind<double>(__order, __x); \
  }
#endif
__CW_OF_ORDER(j, float, f, f32)
__CW_OF_ORDER(j, double, , f64)
__CW_OF_ORDER(y, float, f, f32)
__CW_OF_ORDER(y, double, , f64)
#undef __CW_OF_ORDER
