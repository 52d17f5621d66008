// The two 16-bit floating-point formats, as correctly rounded operations on their bits.
#pragma once

#include <crosswarp/cuda/math.h>
#include <crosswarp/half_bits.h>

namespace __cw {

struct HalfFormat {
  static constexpr ushort one = 0x3c00;
  static constexpr bool has_instructions = __CW_SM >= 53;
  static constexpr bool has_atomics = __CW_NVVM >= 70;

  __CW_COMMON float widen(ushort __bits) { return __cw_widen_half(__bits); }
  __CW_COMMON ushort narrow(float __x) { return __cw_narrow_half(__x); }
  __CW_COMMON ushort ptx_fma(ushort __a, ushort __b, ushort __c) {
    asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(__c) : "h"(__a), "h"(__b), "h"(__c));
    return __c;
  }
  __CW_COMMON unsigned ptx_fma(unsigned __a, unsigned __b, unsigned __c) {
    asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(__c) : "r"(__a), "r"(__b), "r"(__c));
    return __c;
  }
  __CW_DEVICE ushort ptx_atomic_add(ushort* __address, ushort __x) {
    asm volatile("atom.add.noftz.f16 %0, [%1], %2;"
                 : "=h"(__x)
                 : "l"(__address), "h"(__x)
                 : "memory");
    return __x;
  }
  __CW_DEVICE unsigned ptx_atomic_add(unsigned* __address, unsigned __x) {
    asm volatile("atom.add.noftz.f16x2 %0, [%1], %2;"
                 : "=r"(__x)
                 : "l"(__address), "r"(__x)
                 : "memory");
    return __x;
  }
};

struct BrainFormat {
  static constexpr ushort one = 0x3f80;
  static constexpr bool has_instructions = __CW_SM >= 80;
  static constexpr bool has_atomics = __CW_NVVM >= 90;

  __CW_COMMON float widen(ushort __bits) {
    return __builtin_bit_cast(float, unsigned(__bits) << 16);
  }
  __CW_COMMON ushort narrow(float __x) {
#if __CW_SM >= 80
    ushort __bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(__bits) : "f"(__x));
    return __bits;
#else
    return __x != __x ? 0x7fff : (bits_of(__x) + 0x7fff + (bits_of(__x) >> 16 & 1)) >> 16;
#endif
  }
  __CW_COMMON ushort ptx_fma(ushort __a, ushort __b, ushort __c) {
    asm("fma.rn.bf16 %0, %1, %2, %3;" : "=h"(__c) : "h"(__a), "h"(__b), "h"(__c));
    return __c;
  }
  __CW_COMMON unsigned ptx_fma(unsigned __a, unsigned __b, unsigned __c) {
    asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(__c) : "r"(__a), "r"(__b), "r"(__c));
    return __c;
  }
  __CW_DEVICE ushort ptx_atomic_add(ushort* __address, ushort __x) {
    asm volatile("atom.add.noftz.bf16 %0, [%1], %2;"
                 : "=h"(__x)
                 : "l"(__address), "h"(__x)
                 : "memory");
    return __x;
  }
  __CW_DEVICE unsigned ptx_atomic_add(unsigned* __address, unsigned __x) {
    asm volatile("atom.add.noftz.bf16x2 %0, [%1], %2;"
                 : "=r"(__x)
                 : "l"(__address), "r"(__x)
                 : "memory");
    return __x;
  }
};

/// A float that rounds to fewer bits as `__x` would.
template <class _Tp>
__CW_COMMON float float_for_narrowing(_Tp __x) {
  const float __wide = __x;
  if constexpr (sizeof(_Tp) < 4 || __is_same(_Tp, float)) {
    return __wide;
  } else {
    return __cw_round_to_odd(__wide, conversion_excess(__x, __wide));
  }
}

/// Float has more than twice the digits of either format, so a sum, product, quotient or square
/// root that is computed in float and rounded again is still the nearest. Anything else is rounded
/// to odd first.
template <class _Format>
struct Narrow : _Format {
  using _Format::widen, _Format::narrow;

  /// From any type of number.
  template <class _Tp>
  __CW_COMMON ushort convert(Rounding __mode, _Tp __x) {
    const float __wide = float_for_narrowing(__x);
    const ushort __bits = narrow(__wide);
    if (__mode == Rounding::rn) return __bits;
    return __cw_redirect(__bits, widen(__bits), __wide,
                         (__mode == Rounding::ru) - (__mode == Rounding::rd));
  }

  // `_Bits` is ushort for one number, or unsigned for a pair.
  template <class _Bits>
  __CW_COMMON _Bits add(_Bits __a, _Bits __b) {
    if constexpr (_Format::has_instructions) return fma(__a, _Bits(_Format::one * 0x10001u), __b);
    return each([](float __x, float __y) { return __x + __y; }, __a, __b);
  }

  template <class _Bits>
  __CW_COMMON _Bits multiply(_Bits __a, _Bits __b) {
    if constexpr (_Format::has_instructions) return fma(__a, __b, _Bits(0x80008000));
    return each([](float __x, float __y) { return __x * __y; }, __a, __b);
  }

  template <class _Bits>
  __CW_COMMON _Bits fma(_Bits __a, _Bits __b, _Bits __c) {
    if constexpr (_Format::has_instructions) return _Format::ptx_fma(__a, __b, __c);
    const auto __to_odd = [](float __x, float __y, float __z) {
      // The product is exact, and so is the difference between the sum and its larger term.
      const float __sum = fmaf(__x, __y, __z);
      const float __lost = fabsf(__x * __y) >= fabsf(__z) ? fmaf(__x, __y, -__sum) + __z
                                                          : fmaf(__x, __y, __z - __sum);
      return __cw_round_to_odd(__sum, sign_of(__lost));
    };
    return each(__to_odd, __a, __b, __c);
  }

  template <class _Bits>
  __CW_DEVICE _Bits atomic_add(_Bits* __address, _Bits __x) {
    if constexpr (_Format::has_atomics) return _Format::ptx_atomic_add(__address, __x);
    return atomic_update(__address, [=](_Bits __old) { return add(__old, __x); });
  }

  /// Applies a function of floats to one number or to each of a pair.
  template <class _Function, class _Bits, class... _Rest>
  __CW_COMMON _Bits each(_Function __function, _Bits __first, _Rest... __rest) {
    const unsigned __low = narrow(__function(widen(__first), widen(__rest)...));
    if constexpr (sizeof(_Bits) == 2) {
      return __low;
    } else {
      return __low | unsigned(narrow(__function(widen(__first >> 16), widen(__rest >> 16)...)))
                         << 16;
    }
  }
};

/// As fmaxf, with the zeros in order.
__CW_COMMON float ordered_max(float __x, float __y) {
  return __x == __y ? __builtin_bit_cast(float, bits_of(__x) & bits_of(__y)) : fmaxf(__x, __y);
}

}  // namespace __cw
