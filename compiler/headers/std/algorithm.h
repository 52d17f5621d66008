// The simpler algorithms of <algorithm>, <numeric> and <iterator>. With what it includes, this is
// also what any header of the C++ library brings along.
#pragma once

#include <crosswarp/std/functional.h>
#include <crosswarp/std/limits.h>
#include <crosswarp/std/utility.h>

namespace std {

template <class _Range>
__CW_CONSTEXPR auto begin(_Range& __range) -> decltype(__range.begin()) {
  return __range.begin();
}
template <class _Range>
__CW_CONSTEXPR auto end(_Range& __range) -> decltype(__range.end()) {
  return __range.end();
}
template <class _Tp, size_t _Count>
__CW_CONSTEXPR _Tp* begin(_Tp (&__items)[_Count]) {
  return __items;
}
template <class _Tp, size_t _Count>
__CW_CONSTEXPR _Tp* end(_Tp (&__items)[_Count]) {
  return __items + _Count;
}

template <class _It>
__CW_CONSTEXPR ptrdiff_t distance(_It __first, _It __last) {
  return __last - __first;
}

template <class _It, class _Less = less<>>
__CW_CONSTEXPR _It min_element(_It __first, _It __last, _Less __less = {}) {
  _It __best = __first;
  for (; __first != __last; ++__first) {
    if (__less(*__first, *__best)) __best = __first;
  }
  return __best;
}
template <class _It, class _Less = less<>>
__CW_CONSTEXPR _It max_element(_It __first, _It __last, _Less __less = {}) {
  return std::min_element(__first, __last, [&](auto& __a, auto& __b) { return __less(__b, __a); });
}

template <class _Tp>
__CW_CONSTEXPR const _Tp& min(const _Tp& __a, const _Tp& __b) {
  return __b < __a ? __b : __a;
}
template <class _Tp>
__CW_CONSTEXPR const _Tp& max(const _Tp& __a, const _Tp& __b) {
  return __a < __b ? __b : __a;
}
template <class _Tp, class _Less>
__CW_CONSTEXPR const _Tp& min(const _Tp& __a, const _Tp& __b, _Less __less) {
  return __less(__b, __a) ? __b : __a;
}
template <class _Tp, class _Less>
__CW_CONSTEXPR const _Tp& max(const _Tp& __a, const _Tp& __b, _Less __less) {
  return __less(__a, __b) ? __b : __a;
}
template <class _Tp>
__CW_CONSTEXPR _Tp min(initializer_list<_Tp> __items) {
  return *std::min_element(__items.begin(), __items.end());
}
template <class _Tp>
__CW_CONSTEXPR _Tp max(initializer_list<_Tp> __items) {
  return *std::max_element(__items.begin(), __items.end());
}
template <class _Tp>
__CW_CONSTEXPR pair<const _Tp&, const _Tp&> minmax(const _Tp& __a, const _Tp& __b) {
  return {std::min(__a, __b), __b < __a ? __a : __b};
}
template <class _Tp>
__CW_CONSTEXPR const _Tp& clamp(const _Tp& __value, const _Tp& __low, const _Tp& __high) {
  return __value < __low ? __low : __high < __value ? __high : __value;
}

template <class _It, class _Tp>
__CW_CONSTEXPR void fill(_It __first, _It __last, const _Tp& __value) {
  for (; __first != __last; ++__first) *__first = __value;
}
template <class _It, class _Out>
__CW_CONSTEXPR _Out copy(_It __first, _It __last, _Out __out) {
  for (; __first != __last; ++__first, ++__out) *__out = *__first;
  return __out;
}
template <class _It, class _Tp>
__CW_CONSTEXPR _It fill_n(_It __first, ptrdiff_t __count, const _Tp& __value) {
  for (; __count > 0; --__count, ++__first) *__first = __value;
  return __first;
}
template <class _It, class _Out>
__CW_CONSTEXPR _Out copy_n(_It __first, ptrdiff_t __count, _Out __out) {
  for (; __count > 0; --__count, ++__first, ++__out) *__out = *__first;
  return __out;
}
template <class _It, class _Tp>
__CW_CONSTEXPR void iota(_It __first, _It __last, _Tp __value) {
  for (; __first != __last; ++__first, ++__value) *__first = __value;
}
template <class _It, class _Out, class _Function>
__CW_CONSTEXPR _Out transform(_It __first, _It __last, _Out __out, _Function __function) {
  for (; __first != __last; ++__first, ++__out) *__out = __function(*__first);
  return __out;
}
template <class _It>
__CW_CONSTEXPR void reverse(_It __first, _It __last) {
  for (; __first != __last && __first != --__last; ++__first) swap(*__first, *__last);
}
template <class _It, class _Tp>
__CW_CONSTEXPR _It find(_It __first, _It __last, const _Tp& __value) {
  while (__first != __last && !(*__first == __value)) ++__first;
  return __first;
}
template <class _It, class _Tp, class _Op = plus<>>
__CW_CONSTEXPR _Tp accumulate(_It __first, _It __last, _Tp __sum, _Op __combine = {}) {
  for (; __first != __last; ++__first) __sum = __combine(__sum, *__first);
  return __sum;
}

template <class _It, class _Predicate>
__CW_CONSTEXPR _It partition_point(_It __first, _It __last, _Predicate __is_before) {
  while (__first != __last) {
    const _It __middle = __first + (__last - __first) / 2;
    if (__is_before(*__middle)) {
      __first = __middle + 1;
    } else {
      __last = __middle;
    }
  }
  return __first;
}
template <class _It, class _Tp, class _Less = less<>>
__CW_CONSTEXPR _It lower_bound(_It __first, _It __last, const _Tp& __value, _Less __less = {}) {
  return std::partition_point(__first, __last,
                              [&](auto& __item) { return __less(__item, __value); });
}
template <class _It, class _Tp, class _Less = less<>>
__CW_CONSTEXPR _It upper_bound(_It __first, _It __last, const _Tp& __value, _Less __less = {}) {
  return std::partition_point(__first, __last,
                              [&](auto& __item) { return !__less(__value, __item); });
}

template <class _Tp, class _Up>
__CW_CONSTEXPR common_type_t<_Tp, _Up> gcd(_Tp __a, _Up __b) {
  common_type_t<_Tp, _Up> __x = __a < 0 ? -__a : __a, __y = __b < 0 ? -__b : __b;
  while (__y != 0) __x = std::exchange(__y, __x % __y);
  return __x;
}
template <class _Tp, class _Up>
__CW_CONSTEXPR common_type_t<_Tp, _Up> lcm(_Tp __a, _Up __b) {
  return __a == 0 ? 0 : (__a < 0 ? -__a : __a) / std::gcd(__a, __b) * (__b < 0 ? -__b : __b);
}

}  // namespace std
