// Arithmetic on the two halves or the four bytes of a word, and the three-way minima and maxima.
#pragma once

#include <crosswarp/cuda/math.h>

namespace __cw {

template <class _Part>
__CW_DEVICE int saturated(int __x) {
  constexpr int __span = 1 << 8 * sizeof(_Part), __lowest = _Part(-1) < 0 ? -__span / 2 : 0;
  return min(max(__x, __lowest), __lowest + __span - 1);
}

/// Applies `__operation` to each pair of parts, widened to int, and packs or adds up the results.
template <class _Part, bool _Packs, class _Op>
__CW_DEVICE unsigned each_part(unsigned __a, unsigned __b, _Op __operation) {
  constexpr unsigned __bits = 8 * sizeof(_Part), __mask = (1u << __bits) - 1;
  unsigned __result = 0;
#pragma unroll
  for (unsigned __shift = 0; __shift < 32; __shift += __bits) {
    const unsigned __part = __operation(_Part(__a >> __shift), _Part(__b >> __shift));
    __result += _Packs ? (__part & __mask) << __shift : __part;
  }
  return __result;
}

}  // namespace __cw

// A value is an expression of the parts `__a` and `__b`, whose type in the word is `_Part`. These
// are templates so that only those in use cost anything.
#define __CW_PARTS(name, Part, packs, value)                                                  \
  template <class _Part = Part>                                                               \
  __CW_DEVICE unsigned name(unsigned __x, unsigned __y = 0) {                                 \
    return __cw::each_part<_Part, packs>(__x, __y, [](auto __a, auto __b) { return value; }); \
  }
#define __CW_SIGNED(name, packs, value) \
  __CW_PARTS(name##2, int16_t, packs, value) __CW_PARTS(name##4, int8_t, packs, value)
#define __CW_UNSIGNED(name, packs, value) \
  __CW_PARTS(name##2, uint16_t, packs, value) __CW_PARTS(name##4, uint8_t, packs, value)
#define __CW_BOTH(name, packs, value) \
  __CW_SIGNED(name##s, packs, value) __CW_UNSIGNED(name##u, packs, value)
#define __CW_ORDER(name, comparison)                   \
  __CW_BOTH(__vcmp##name, true, -(__a comparison __b)) \
  __CW_BOTH(__vset##name, true, __a comparison __b)

__CW_SIGNED(__vabs, true, abs(__a))
__CW_SIGNED(__vabsss, true, __cw::saturated<_Part>(abs(__a)))
__CW_SIGNED(__vneg, true, -__a)
__CW_SIGNED(__vnegss, true, __cw::saturated<_Part>(-__a))
__CW_SIGNED(__vadd, true, __a + __b)
__CW_SIGNED(__vaddss, true, __cw::saturated<_Part>(__a + __b))
__CW_UNSIGNED(__vaddus, true, __cw::saturated<_Part>(__a + __b))
__CW_SIGNED(__vsub, true, __a - __b)
__CW_SIGNED(__vsubss, true, __cw::saturated<_Part>(__a - __b))
__CW_UNSIGNED(__vsubus, true, __cw::saturated<_Part>(__a - __b))
__CW_UNSIGNED(__vhaddu, true, (__a + __b) >> 1)
__CW_BOTH(__vavg, true, (__a + __b + (__a + __b >= 0)) >> 1)
__CW_BOTH(__vabsdiff, true, abs(__a - __b))
__CW_BOTH(__vsad, false, abs(__a - __b))
__CW_BOTH(__vmin, true, min(__a, __b))
__CW_BOTH(__vmax, true, max(__a, __b))
__CW_UNSIGNED(__vcmpeq, true, -(__a == __b))
__CW_UNSIGNED(__vcmpne, true, -(__a != __b))
__CW_UNSIGNED(__vseteq, true, __a == __b)
__CW_UNSIGNED(__vsetne, true, __a != __b)
__CW_ORDER(lt, <)
__CW_ORDER(le, <=)
__CW_ORDER(gt, >)
__CW_ORDER(ge, >=)
#undef __CW_ORDER
#undef __CW_BOTH
#undef __CW_UNSIGNED
#undef __CW_SIGNED
#undef __CW_PARTS

#define __CW_THREE_WAY(name, T, add, extreme, suffix)           \
  template <class = void>                                       \
  __CW_DEVICE T __vi##name##3_##suffix(T __a, T __b, T __c) {   \
    return extreme(extreme(__a, __b), __c);                     \
  }                                                             \
  template <class = void>                                       \
  __CW_DEVICE T __viadd##name##_##suffix(T __a, T __b, T __c) { \
    return extreme(T(add(__a, __b)), __c);                      \
  }
#define __CW_RECTIFIED(name, T, extreme, larger, suffix)               \
  template <class = void>                                              \
  __CW_DEVICE T __vi##name##_##suffix##_relu(T __a, T __b) {           \
    return larger(extreme(__a, __b), 0);                               \
  }                                                                    \
  template <class = void>                                              \
  __CW_DEVICE T __vi##name##3_##suffix##_relu(T __a, T __b, T __c) {   \
    return larger(__vi##name##3_##suffix(__a, __b, __c), 0);           \
  }                                                                    \
  template <class = void>                                              \
  __CW_DEVICE T __viadd##name##_##suffix##_relu(T __a, T __b, T __c) { \
    return larger(__viadd##name##_##suffix(__a, __b, __c), 0);         \
  }
#define __CW_WRAPPING_ADD(a, b) unsigned(a) + b
#define __CW_EXTREME(name)                                      \
  __CW_THREE_WAY(name, int, __CW_WRAPPING_ADD, name, s32)       \
  __CW_THREE_WAY(name, unsigned, __CW_WRAPPING_ADD, name, u32)  \
  __CW_THREE_WAY(name, unsigned, __vadd2, __v##name##s2, s16x2) \
  __CW_THREE_WAY(name, unsigned, __vadd2, __v##name##u2, u16x2) \
  __CW_RECTIFIED(name, int, name, max, s32)                     \
  __CW_RECTIFIED(name, unsigned, __v##name##s2, __vmaxs2, s16x2)
__CW_EXTREME(min)
__CW_EXTREME(max)
#undef __CW_EXTREME
#undef __CW_WRAPPING_ADD
#undef __CW_RECTIFIED
#undef __CW_THREE_WAY

// The extreme, and whether the first operand has it.
#define __CW_CHOICE(name, T, suffix)                                     \
  template <class = void>                                                \
  __CW_DEVICE T __vib##name##_##suffix(T __a, T __b, bool* __is_first) { \
    *__is_first = name(__a, __b) == __a;                                 \
    return name(__a, __b);                                               \
  }
#define __CW_PAIRED_CHOICE(name, sign)                                                      \
  template <class = void>                                                                   \
  __CW_DEVICE unsigned __vib##name##_##sign##16x2(unsigned __a, unsigned __b, bool* __high, \
                                                  bool* __low) {                            \
    const unsigned __extreme = __v##name##sign##2(__a, __b);                                \
    *__high = (__extreme ^ __a) >> 16 == 0, *__low = (__extreme ^ __a) << 16 == 0;          \
    return __extreme;                                                                       \
  }
#define __CW_CHOICES(name)    \
  __CW_CHOICE(name, int, s32) \
  __CW_CHOICE(name, unsigned, u32) __CW_PAIRED_CHOICE(name, s) __CW_PAIRED_CHOICE(name, u)
__CW_CHOICES(min)
__CW_CHOICES(max)
#undef __CW_CHOICES
#undef __CW_PAIRED_CHOICE
#undef __CW_CHOICE
