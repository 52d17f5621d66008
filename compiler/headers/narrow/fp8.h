// cuda_fp8.h: the E4M3 and E5M2 formats, which only store numbers, in ones, twos and fours.
#pragma once

#include <crosswarp/narrow/bfloat16.h>

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace __cw {

/// Rounds to nearest, and ties to even. E4M3 has no infinity, so it overflows to NaN.
__CW_COMMON unsigned char narrow_fp8(float __x, bool __saturate, bool __is_e4m3) {
#if __CW_NVVM >= 89
  if (__saturate) {
    ushort __pair;
    if (__is_e4m3) {
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(__pair) : "f"(__x));
    } else {
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(__pair) : "f"(__x));
    }
    return __pair;
  }
#endif
  const unsigned __dropped = __is_e4m3 ? 20 : 21, __rebias = __is_e4m3 ? 120 : 112;
  const unsigned __largest = __is_e4m3 ? 0x7e : 0x7b, __magnitude = bits_of(fabsf(__x));
  // The last bit of a float this large is worth that of a subnormal, so the addition rounds.
  const unsigned __subnormal = bits_of(fabsf(__x) + (__is_e4m3 ? 0x1p14f : 0x1p7f)) & 0xf;
  const unsigned __to_even = (1 << (__dropped - 1)) - 1 + (__magnitude >> __dropped & 1);
  const unsigned __normal = (__magnitude - (__rebias << 23) + __to_even) >> __dropped;
  const unsigned __rounded = __magnitude < (__rebias + 1) << 23 ? __subnormal : __normal;
  return __x != __x ? 0x7f : min(__rounded, __largest + !__saturate) | bits_of(__x) >> 31 << 7;
}

/// The bits of the half that has the same value.
__CW_COMMON ushort widen_fp8(unsigned char __bits, bool __is_e4m3) {
  const unsigned __magnitude = __bits & 0x7f;
  if (__magnitude > (__is_e4m3 ? 0x7e : 0x7c)) return 0x7fff;
  if (!__is_e4m3) return __bits << 8;
  return __cw_narrow_half(__cw_widen_half(__bits >> 7 << 15 | __magnitude << 7) * 256);
}

}  // namespace __cw

#define __CW_TO_FP8(word, word_of_two, One, Two, Value)                                         \
  __CW_COMMON __nv_fp8_storage_t __nv_cvt_##word##_to_fp8(One __a, __nv_saturation_t __mode,    \
                                                          __nv_fp8_interpretation_t __format) { \
    return __cw::narrow_fp8(__cw::float_for_narrowing(Value(__a)), __mode == __NV_SATFINITE,    \
                            __format == __NV_E4M3);                                             \
  }                                                                                             \
  __CW_COMMON __nv_fp8x2_storage_t __nv_cvt_##word_of_two##_to_fp8x2(                           \
      Two __a, __nv_saturation_t __mode, __nv_fp8_interpretation_t __format) {                  \
    return __nv_cvt_##word##_to_fp8(One{__a.x}, __mode, __format) |                             \
           __nv_cvt_##word##_to_fp8(One{__a.y}, __mode, __format) << 8;                         \
  }
__CW_TO_FP8(float, float2, float, float2, float)
__CW_TO_FP8(double, double2, double, double2, double)
__CW_TO_FP8(halfraw, halfraw2, __half_raw, __half2_raw, __half)
__CW_TO_FP8(bfloat16raw, bfloat16raw2, __nv_bfloat16_raw, __nv_bfloat162_raw, __nv_bfloat16)
#undef __CW_TO_FP8

__CW_COMMON __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __bits,
                                               __nv_fp8_interpretation_t __format) {
  return {__cw::widen_fp8(__bits, __format == __NV_E4M3)};
}
__CW_COMMON __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t __bits,
                                                   __nv_fp8_interpretation_t __format) {
  return {__nv_cvt_fp8_to_halfraw(__bits, __format).x,
          __nv_cvt_fp8_to_halfraw(__bits >> 8, __format).x};
}

namespace __cw {

template <bool _IsE4M3>
struct Fp8 {
  __nv_fp8_storage_t __x;

  Fp8() = default;
  template <class _Tp, class = decltype(float_for_narrowing(+_Tp()))>
  __CW_MEMBER explicit Fp8(_Tp __value)
      : __x(narrow_fp8(float_for_narrowing(__value), true, _IsE4M3)) {}

  template <class _Tp>
    requires(__is_arithmetic(_Tp) || __is_same(_Tp, __half) || __is_same(_Tp, __nv_bfloat16))
  __CW_MEMBER explicit operator _Tp() const {
    return _Tp(__half(__half_raw{widen_fp8(__x, _IsE4M3)}));
  }
};

template <bool _IsE4M3>
struct Fp8Pair {
  __nv_fp8x2_storage_t __x;

  Fp8Pair() = default;
  template <class _Pair, class = decltype(_Pair::y)>
  __CW_MEMBER explicit Fp8Pair(_Pair __values)
      : __x(Fp8<_IsE4M3>(__values.x).__x | Fp8<_IsE4M3>(__values.y).__x << 8) {}

  __CW_MEMBER explicit operator __half2() const { return __halves(__x); }
  __CW_MEMBER explicit operator float2() const { return __half22float2(__halves(__x)); }

  __CW_COMMON __half2 __halves(ushort __bits) {
    return __nv_cvt_fp8x2_to_halfraw2(__bits, _IsE4M3 ? __NV_E4M3 : __NV_E5M2);
  }
};

template <bool _IsE4M3>
struct Fp8Quad {
  __nv_fp8x4_storage_t __x;

  Fp8Quad() = default;
  template <class _Pair, class = decltype(_Pair::y)>
  __CW_MEMBER explicit Fp8Quad(_Pair __low, _Pair __high)
      : __x(Fp8Pair<_IsE4M3>(__low).__x | unsigned(Fp8Pair<_IsE4M3>(__high).__x) << 16) {}
  template <class _Quad, class = decltype(_Quad::w)>
  __CW_MEMBER explicit Fp8Quad(_Quad __values)
      : __x(Fp8Pair<_IsE4M3>(__values).__x | Fp8<_IsE4M3>(__values.z).__x << 16 |
            unsigned(Fp8<_IsE4M3>(__values.w).__x) << 24) {}

  __CW_MEMBER explicit operator float4() const {
    const __half2 __low = Fp8Pair<_IsE4M3>::__halves(__x),
                  __high = Fp8Pair<_IsE4M3>::__halves(__x >> 16);
    return {__low.x, __low.y, __high.x, __high.y};
  }
};

}  // namespace __cw

#define __CW_FP8_TYPE(name, Base) \
  struct name : __cw::Base {      \
    using __base = __cw::Base;    \
    using __base::__base;         \
  };
__CW_FP8_TYPE(__nv_fp8_e4m3, Fp8<true>)
__CW_FP8_TYPE(__nv_fp8_e5m2, Fp8<false>)
__CW_FP8_TYPE(__nv_fp8x2_e4m3, Fp8Pair<true>)
__CW_FP8_TYPE(__nv_fp8x2_e5m2, Fp8Pair<false>)
__CW_FP8_TYPE(__nv_fp8x4_e4m3, Fp8Quad<true>)
__CW_FP8_TYPE(__nv_fp8x4_e5m2, Fp8Quad<false>)
#undef __CW_FP8_TYPE
