// The math functions that CUDA has and OpenCL lacks, in terms of those that both have.
#pragma once

#include <crosswarp/cuda/directed_rounding.h>
#include <crosswarp/cuda/math.h>

namespace __cw {

template <class _Fp>
__CW_COMMON _Fp scaled_erfc(_Fp __x) {
#pragma clang fp contract(off)
  const _Fp __square = __x * __x;
  if (__x < (sizeof(_Fp) == 4 ? 5 : 12)) {
    const _Fp __product = exp(__square) * erfc(__x);
    return is_finite(__product) ? fma(__product, fma(__x, __x, -__square), __product) : __product;
  }
  // The asymptotic series, whose terms have shrunk below the last bit by its end.
  const _Fp __ratio = _Fp(-0.5) / __square;
  _Fp __series = 1;
  for (int __k = 12; __k > 0; --__k) __series = fma((2 * __k - 1) * __ratio, __series, _Fp(1));
  return __series * _Fp(M_2_SQRTPI / 2) / __x;
}

#ifdef __CROSSWARP_NO_FP64__
using Careful = float;
#else
using Careful = double;
#endif

/// The inverse of erf at `__p`, from 0 to 1, given `__q` = 1 - `__p`. The smaller must be exact.
template <class _Fp>
__CW_COMMON _Fp inverse_erf(_Fp __p, _Fp __q) {
  if (!(__q > 0)) return __q == 0 ? INFINITY : NAN;
  const bool __central = __q > _Fp(0.25);
  // Winitzki's closed form is right to two digits or better, and Newton's method does the rest.
  const _Fp __log = log(__q * (1 + __p)), __shape = 0.147,
            __middle = _Fp(M_2_PI) / __shape + __log / 2;
  _Fp __x = __p < _Fp(0.0625) ? __p * _Fp(1 / M_2_SQRTPI)
                              : sqrt(sqrt(__middle * __middle - __log / __shape) - __middle);
  for (int __step = 0; __step < (sizeof(_Fp) == 4 ? 2 : 4); ++__step) {
    if (__central) {
      const _Fp __miss = __p < __q ? __p - erf(Careful(__x)) : erfc(Careful(__x)) - __q;
      __x = fma(__miss, exp(__x * __x) * _Fp(1 / M_2_SQRTPI), __x);
    } else {
      // The logarithm of erfc neither underflows nor bends much.
      const _Fp __scaled = scaled_erfc(__x), __miss = log(__scaled) - fma(__x, __x, log(__q));
      __x = fma(__miss, __scaled * _Fp(1 / M_2_SQRTPI), __x);
    }
  }
  return __x;
}

template <class _Fp>
__CW_COMMON _Fp inverse_erfc(_Fp __q) {
  return copysign(inverse_erf(fabs(1 - __q), __q > 1 ? 2 - __q : __q), 1 - __q);
}

template <class _Fp>
__CW_COMMON _Fp normal_distribution(_Fp __x) {
#pragma clang fp contract(off)
  // Far in the tail, erfc magnifies the rounding of its argument, so that is taken back out.
  constexpr _Fp __high = M_SQRT1_2, __low = (M_SQRT1_2 - __high) - 4.833646656726457e-17;
  const _Fp __z = -__x * __high, __lost = fma(-__x, __low, fma(-__x, __high, -__z));
  const _Fp __tail = erfc(__z), __slope = __z + sqrt(fma(__z, __z, _Fp(2 * M_2_PI)));
  return (__z > 0 && __tail > 0 ? fma(-__slope * __lost, __tail, __tail) : __tail) / 2;
}

template <class _Fp>
__CW_COMMON _Fp reciprocal_cbrt(_Fp __x) {
#pragma clang fp contract(off)
  if (__x == 0 || !is_finite(__x)) return 1 / __x;
  // One step of Newton's method, with an exact residual.
  const _Fp __r = 1 / cbrt(__x), __high = __x * __r, __low = fma(__x, __r, -__high);
  const _Fp __higher = __high * __r, __lower = fma(__low, __r, fma(__high, __r, -__higher));
  return fma(__r / 3, fma(-__lower, __r, fma(-__higher, __r, _Fp(1))), __r);
}

/// The Euclidean length, or its reciprocal, without overflow or underflow on the way.
template <bool _Reciprocal, class _Fp>
__CW_COMMON _Fp length(int __count, const _Fp* __parts) {
#pragma clang fp contract(off)
  _Fp __largest = 0;
  for (int __i = 0; __i < __count; ++__i) __largest = fmax(__largest, fabs(__parts[__i]));
  if (!is_finite(__largest)) return _Reciprocal ? 0 : __largest;
  const int __scale = __largest == 0 ? 0 : exponent_of(__largest);
  _Fp __sum = 0, __lost = 0;
  for (int __i = 0; __i < __count; ++__i) {
    const _Fp __part = scaled(__parts[__i], -__scale);
    _Fp __square = __part * __part;
    __lost += fma(__part, __part, -__square);
    add_exactly(__sum, __square);
    __lost += __square;
  }
  if (__sum == 0) return _Reciprocal ? INFINITY : 0;
  const _Fp __root = sqrt(__sum), __inverse = 1 / __root;
  const _Fp __rest = (fma(-__root, __root, __sum) + __lost) * __inverse / 2;
  const _Fp __error = fma(-__rest, __inverse, fma(-__root, __inverse, _Fp(1)));
  return _Reciprocal ? scaled(fma(__inverse, __error, __inverse), -__scale)
                     : scaled(__root + __rest, __scale);
}

template <bool _Reciprocal, class _Fp, class... _Rest>
__CW_COMMON _Fp length_of(_Fp __first, _Rest... __rest) {
  const _Fp __parts[] = {__first, __rest...};
  return length<_Reciprocal>(1 + sizeof...(__rest), __parts);
}

}  // namespace __cw

// NVIDIA's own library has them all, and is faster.
#if __CW_NVVM && !defined(__CROSSWARP_LIBCLC__)
#define __CW_LIBDEVICE 1
#define __CW_SPECIAL(name, value)                  \
  __CW_PURE float __cw_math_##name##_f32(float);   \
  __CW_PURE double __cw_math_##name##_f64(double); \
  __CW_FORMS_1(__CW_SAME, name, __cw_math_##name##_f32(__x), __cw_math_##name##_f64(__x))
#else
#define __CW_SPECIAL(name, value) __CW_UNARY(__CW_SAME, name, value)
#endif

__CW_SPECIAL(erfcx, __cw::scaled_erfc(__x))
__CW_SPECIAL(erfinv, copysign(__cw::inverse_erf(fabs(__x), 1 - fabs(__x)), __x))
__CW_SPECIAL(erfcinv, __cw::inverse_erfc(__x))
__CW_SPECIAL(normcdf, __cw::normal_distribution(__x))
__CW_SPECIAL(normcdfinv, 0 - decltype(__x)(M_SQRT2) * erfcinv(2 * __x))
__CW_SPECIAL(rcbrt, __cw::reciprocal_cbrt(__x))
__CW_BINARY(rhypot, __cw::length_of<true>(__x, __y))

#define __CW_LENGTH(name, reciprocal, T, suffix)               \
  __CW_DEVICE T name##3d##suffix(T __x, T __y, T __z) {        \
    return __cw::length_of<reciprocal>(__x, __y, __z);         \
  }                                                            \
  __CW_DEVICE T name##4d##suffix(T __x, T __y, T __z, T __w) { \
    return __cw::length_of<reciprocal>(__x, __y, __z, __w);    \
  }                                                            \
  __CW_DEVICE T name##suffix(int __count, const T* __parts) {  \
    return __cw::length<reciprocal>(__count, __parts);         \
  }
__CW_LENGTH(norm, false, float, f)
__CW_LENGTH(norm, false, double, )
__CW_LENGTH(rnorm, true, float, f)
__CW_LENGTH(rnorm, true, double, )
#undef __CW_LENGTH
