// Conversions between float and the bits of an IEEE half, for both dialects.
#pragma once

#include <crosswarp/primitives.h>

#ifdef __CROSSWARP_AMD__
// The GPU's own conversions, in targets/opencl/support/amd.cl.
__CW_PURE float __cw_float_of_half(ushort __narrow);
__CW_PURE ushort __cw_half_of_float(float __wide);
#endif

__CW_COMMON float __cw_widen_half(ushort __narrow) {
#if __CROSSWARP_PTX__
  float __wide;
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(__wide) : "h"(__narrow));
  return __wide;
#elif defined(__CROSSWARP_AMD__)
  return __cw_float_of_half(__narrow);
#else
  const uint __magnitude = __narrow & 0x7fff;
  const uint __subnormal = __CW_BIT_CAST(uint, (int)__magnitude * 0x1p-24f);
  const uint __rebiased = (__magnitude << 13) + ((__magnitude < 0x7c00 ? 112u : 224u) << 23);
  return __CW_BIT_CAST(
      float, (__magnitude < 0x400 ? __subnormal : __rebiased) | (__narrow & 0x8000u) << 16);
#endif
}

/// Rounds to nearest, and ties to even. Every NaN becomes 0x7fff.
__CW_COMMON ushort __cw_narrow_half(float __wide) {
#if __CROSSWARP_PTX__
  ushort __narrow;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(__narrow) : "f"(__wide));
  return __narrow;
#elif defined(__CROSSWARP_AMD__)
  return __wide != __wide ? 0x7fff : __cw_half_of_float(__wide);
#else
  const uint __bits = __CW_BIT_CAST(uint, __wide), __magnitude = __bits & 0x7fffffff;
  // The last bit of a float near 0.5 is worth that of a subnormal half, so the addition rounds.
  const uint __subnormal = __CW_BIT_CAST(uint, __CW_BIT_CAST(float, __magnitude) + 0.5f) & 0x7ff;
  const uint __normal = (__magnitude - (112u << 23) + 0xfff + (__magnitude >> 13 & 1)) >> 13;
  const uint __finite = __magnitude < 113u << 23 ? __subnormal : __normal;
  const uint __narrow = (__magnitude < 143u << 23 ? __finite : 0x7c00) | (__bits >> 16 & 0x8000);
  return __magnitude > 0x7f800000 ? 0x7fff : __narrow;
#endif
}

/// Turns the nearest 16-bit float of either format, whose value is `__nearest`, into the one that
/// lies from `__exact` in a `__direction`: 1 up, -1 down, or 0 toward zero.
__CW_COMMON ushort __cw_redirect(ushort __bits, float __nearest, float __exact, int __direction) {
  const int __negative = __bits >> 15, __up = __direction ? __direction > 0 : __negative;
  if (__up ? __exact > __nearest : __exact < __nearest)
    return __bits + (__up == __negative ? -1 : 1);
  return __bits;
}

/// Rounds to odd, given the nearest float and the sign of what the exact number has over it. A
/// second rounding of that, to 16 bits and in any direction, is as good as one of the exact number.
__CW_COMMON float __cw_round_to_odd(float __nearest, int __excess) {
  const int __bits = __CW_BIT_CAST(int, __nearest);
  return __CW_BIT_CAST(float, __bits & 1 ? __bits : __bits + (__bits < 0 ? -__excess : __excess));
}
