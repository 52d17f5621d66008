// <bit>.
#pragma once

#include <crosswarp/std/type_traits.h>

namespace std {

template <class _To, class _From>
__CW_CONSTEXPR _To bit_cast(const _From& __from) noexcept {
  return __builtin_bit_cast(_To, __from);
}

#define __CW_OF_BITS(Result, name, value)        \
  template <unsigned_integral _Tp>               \
  __CW_CONSTEXPR Result name(_Tp __x) noexcept { \
    constexpr int __bits = 8 * sizeof(_Tp);      \
    return value;                                \
  }
__CW_OF_BITS(int, popcount, __builtin_popcountg(__x))
__CW_OF_BITS(int, countl_zero, __builtin_clzg(__x, __bits))
__CW_OF_BITS(int, countr_zero, __builtin_ctzg(__x, __bits))
__CW_OF_BITS(int, countl_one, countl_zero(_Tp(~__x)))
__CW_OF_BITS(int, countr_one, countr_zero(_Tp(~__x)))
__CW_OF_BITS(int, bit_width, __bits - countl_zero(__x))
__CW_OF_BITS(bool, has_single_bit, popcount(__x) == 1)
__CW_OF_BITS(_Tp, bit_floor, __x == 0 ? 0 : _Tp(1) << (bit_width(__x) - 1))
__CW_OF_BITS(_Tp, bit_ceil, __x <= 1 ? 1 : _Tp(1) << bit_width(_Tp(__x - 1)))
#undef __CW_OF_BITS

template <unsigned_integral _Tp>
__CW_CONSTEXPR _Tp rotl(_Tp __x, int __count) noexcept {
  constexpr int __last = 8 * sizeof(_Tp) - 1;
  return __x << (__count & __last) | __x >> (-__count & __last);
}
template <unsigned_integral _Tp>
__CW_CONSTEXPR _Tp rotr(_Tp __x, int __count) noexcept {
  return rotl(__x, -__count);
}

}  // namespace std
