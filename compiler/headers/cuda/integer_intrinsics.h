// Integer intrinsics: bits, bytes, wide products and packed dot products.
#pragma once

#include <crosswarp/cuda/vector_types.h>

__CW_DEVICE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__CW_DEVICE int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__CW_DEVICE int __clz(int __x) { return __builtin_clzg(unsigned(__x), 32); }
__CW_DEVICE int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__CW_DEVICE int __ffs(int __x) { return __builtin_ffs(__x); }
__CW_DEVICE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__CW_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__CW_DEVICE unsigned long long __brevll(unsigned long long __x) {
  return __builtin_bitreverse64(__x);
}

/// The place of the `__offset`th set bit, counting from `__base` up, or down if it is negative.
__CW_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  if (__offset == 0) return __mask >> __base & 1 ? __base : ~0u;
  const int __step = __offset > 0 ? 1 : -1;
  for (unsigned __place = __base; __place < 32; __place += __step) {
    if (__mask >> __place & 1 && (__offset -= __step) == 0) return __place;
  }
  return ~0u;
}

namespace __cw {

__CW_DEVICE unsigned long long joined(unsigned __low, unsigned __high) {
  return (unsigned long long)__high << 32 | __low;
}

}  // namespace __cw

__CW_DEVICE unsigned __byte_perm(unsigned __x, unsigned __y, unsigned __selector) {
  unsigned __result = 0;
#if __CW_SM
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(__result) : "r"(__x), "r"(__y), "r"(__selector & 0x7777));
#else
#pragma unroll
  for (int __i = 0; __i < 4; ++__i) {
    const unsigned __byte = __selector >> 4 * __i;
    __result |= ((__byte & 4 ? __y : __x) >> 8 * (__byte & 3) & 0xff) << 8 * __i;
  }
#endif
  return __result;
}

__CW_DEVICE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __shift) {
  return (__shift &= 31) ? __high << __shift | __low >> (32 - __shift) : __high;
}
__CW_DEVICE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __shift) {
  return (__shift &= 31) ? __high << (32 - __shift) | __low >> __shift : __low;
}
__CW_DEVICE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __shift) {
  return __shift < 32 ? __funnelshift_l(__low, __high, __shift) : __low;
}
__CW_DEVICE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __shift) {
  return __shift < 32 ? __funnelshift_r(__low, __high, __shift) : __high;
}

__CW_DEVICE int __mul24(int __x, int __y) {
  return unsigned(int(unsigned(__x) << 8) >> 8) * (int(unsigned(__y) << 8) >> 8);
}
__CW_DEVICE unsigned __umul24(unsigned __x, unsigned __y) {
  return (__x & 0xffffff) * (__y & 0xffffff);
}
__CW_DEVICE int __mulhi(int __x, int __y) { return (long long)__x * __y >> 32; }
__CW_DEVICE unsigned __umulhi(unsigned __x, unsigned __y) {
  return (unsigned long long)__x * __y >> 32;
}
__CW_DEVICE unsigned long long __umul64hi(unsigned long long __x, unsigned long long __y) {
#if __CW_SM
  asm("mul.hi.u64 %0, %1, %2;" : "=l"(__x) : "l"(__x), "l"(__y));
  return __x;
#else
  const unsigned long long __x0 = unsigned(__x), __x1 = __x >> 32;
  const unsigned long long __y0 = unsigned(__y), __y1 = __y >> 32;
  const unsigned long long __middle = __x1 * __y0 + (__x0 * __y0 >> 32);
  return __x1 * __y1 + (__middle >> 32) + ((__x0 * __y1 + unsigned(__middle)) >> 32);
#endif
}
__CW_DEVICE long long __mul64hi(long long __x, long long __y) {
  return __umul64hi(__x, __y) - (__x < 0 ? __y : 0) - (__y < 0 ? __x : 0);
}

__CW_DEVICE int __hadd(int __x, int __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__CW_DEVICE int __rhadd(int __x, int __y) { return (__x | __y) - ((__x ^ __y) >> 1); }
__CW_DEVICE unsigned __uhadd(unsigned __x, unsigned __y) { return (__x & __y) + (__x ^ __y) / 2; }
__CW_DEVICE unsigned __urhadd(unsigned __x, unsigned __y) { return (__x | __y) - (__x ^ __y) / 2; }
__CW_DEVICE unsigned __sad(int __x, int __y, unsigned __z) {
  return (__x > __y ? unsigned(__x) - __y : unsigned(__y) - __x) + __z;
}
__CW_DEVICE unsigned __usad(unsigned __x, unsigned __y, unsigned __z) {
  return (__x > __y ? __x - __y : __y - __x) + __z;
}

#if __CW_SM >= 61
#define __CW_DOT(instruction, T, Wide, Narrow, first)                                 \
  asm(instruction " %0, %1, %2, %3;" : "=r"(__sum) : "r"(__a), "r"(__b), "r"(__sum)); \
  return __sum;
#else
#define __CW_DOT(instruction, T, Wide, Narrow, first) \
  return __cw::packed_dot<Wide, Narrow>(__a, __b >> 8 * first, __sum);
namespace __cw {
template <class _Wide, class _Narrow>
__CW_DEVICE unsigned packed_dot(unsigned __a, unsigned __b, unsigned __sum) {
#pragma unroll
  for (unsigned __i = 0; __i < 4 / sizeof(_Wide); ++__i)
    __sum += _Wide(__a >> 8 * sizeof(_Wide) * __i) * _Narrow(__b >> 8 * __i);
  return __sum;
}
}  // namespace __cw
#endif

#define __CW_DOT_FORMS(name, instruction, T, Wide, Narrow, first, WideVector, NarrowVector) \
  template <class = void>                                                                   \
  __CW_DEVICE T name(T __a, T __b, T __sum) {                                               \
    __CW_DOT(instruction, T, Wide, Narrow, first)                                           \
  }                                                                                         \
  template <class _Tp = T>                                                                  \
  __CW_DEVICE T name(WideVector __a, NarrowVector __b, T __sum) {                           \
    return name(__builtin_bit_cast(_Tp, __a), __builtin_bit_cast(_Tp, __b), __sum);         \
  }
__CW_DOT_FORMS(__dp4a, "dp4a.s32.s32", int, int8_t, int8_t, 0, char4, char4)
__CW_DOT_FORMS(__dp4a, "dp4a.u32.u32", unsigned, uint8_t, uint8_t, 0, uchar4, uchar4)
__CW_DOT_FORMS(__dp2a_lo, "dp2a.lo.s32.s32", int, int16_t, int8_t, 0, short2, char4)
__CW_DOT_FORMS(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, uint16_t, uint8_t, 0, ushort2, uchar4)
__CW_DOT_FORMS(__dp2a_hi, "dp2a.hi.s32.s32", int, int16_t, int8_t, 2, short2, char4)
__CW_DOT_FORMS(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, uint16_t, uint8_t, 2, ushort2, uchar4)
#undef __CW_DOT_FORMS
#undef __CW_DOT
