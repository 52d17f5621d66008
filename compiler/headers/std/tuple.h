// <array> and <tuple>.
#pragma once

#include <crosswarp/std/algorithm.h>

namespace std {

// Not with std::begin, which every host header brings: older sources have globals of these names.
template <class _Range>
__CW_CONSTEXPR auto data(_Range& __range) -> decltype(&*std::begin(__range)) {
  return &*std::begin(__range);
}
template <class _Range>
__CW_CONSTEXPR auto size(const _Range& __range) -> decltype(std::end(__range), size_t()) {
  return std::end(__range) - std::begin(__range);
}

template <class _Tp, size_t _Count>
struct array {
  using value_type = _Tp;
  using size_type = size_t;
  using iterator = _Tp*;
  using const_iterator = const _Tp*;

#define __CW_ACCESSORS(qualifier)                                                         \
  __CW_CONSTEXPR qualifier _Tp& operator[](size_t __i) qualifier { return __items[__i]; } \
  __CW_CONSTEXPR qualifier _Tp& front() qualifier { return __items[0]; }                  \
  __CW_CONSTEXPR qualifier _Tp& back() qualifier { return __items[_Count - 1]; }          \
  __CW_CONSTEXPR qualifier _Tp* data() qualifier { return __items; }                      \
  __CW_CONSTEXPR qualifier _Tp* begin() qualifier { return __items; }                     \
  __CW_CONSTEXPR qualifier _Tp* end() qualifier { return __items + _Count; }
  __CW_ACCESSORS()
  __CW_ACCESSORS(const)
#undef __CW_ACCESSORS

  __CW_CONSTEXPR size_t size() const noexcept { return _Count; }
  __CW_CONSTEXPR bool empty() const noexcept { return _Count == 0; }
  __CW_CONSTEXPR void fill(const _Tp& __value) { std::fill(begin(), end(), __value); }
  friend bool operator==(const array&, const array&) = default;

  _Tp __items[_Count ? _Count : 1];
};
template <class _Tp, class... _Rest>
__host__ __device__ array(_Tp, _Rest...) -> array<_Tp, 1 + sizeof...(_Rest)>;

template <size_t _Index, class _Tp>
struct __element {
  _Tp __value;
};
template <class _Indices, class... _Ts>
struct __elements;
template <size_t... _Indices, class... _Ts>
struct __elements<index_sequence<_Indices...>, _Ts...> : __element<_Indices, _Ts>... {
  __CW_CONSTEXPR __elements() : __element<_Indices, _Ts>()... {}
  template <class... _Us>
  __CW_CONSTEXPR __elements(int, _Us&&... __values)
      : __element<_Indices, _Ts>{static_cast<_Ts>(__values)}... {}

  template <class... _Us>
  __CW_CONSTEXPR void __assign(const __elements<index_sequence<_Indices...>, _Us...>& __other) {
    ((__element<_Indices, _Ts>::__value =
          static_cast<const __element<_Indices, _Us>&>(__other).__value),
     ...);
  }
};

template <class... _Ts>
struct tuple : __elements<index_sequence_for<_Ts...>, _Ts...> {
  tuple() = default;
  __CW_CONSTEXPR tuple(const _Ts&... __values)
    requires(sizeof...(_Ts) > 0)
      : tuple::__elements(0, __values...) {}

  template <class... _Us>
  __CW_CONSTEXPR tuple& operator=(const tuple<_Us...>& __other) {
    this->__assign(__other);
    return *this;
  }
  template <class _First, class _Second>
  __CW_CONSTEXPR tuple& operator=(const pair<_First, _Second>& __other) {
    return *this = tuple<_First, _Second>(__other.first, __other.second);
  }
};

template <class... _Ts>
__CW_CONSTEXPR tuple<_Ts...> make_tuple(_Ts... __values) {
  return {__values...};
}
template <class... _Ts>
__CW_CONSTEXPR tuple<_Ts&...> tie(_Ts&... __places) {
  return {__places...};
}

template <class _Tp>
struct tuple_size;
/// A structured binding of any const struct asks whether this is defined.
template <class _Tp>
  requires requires { tuple_size<_Tp>::value; }
struct tuple_size<const _Tp> : tuple_size<_Tp> {};
template <class... _Ts>
struct tuple_size<tuple<_Ts...>> : integral_constant<size_t, sizeof...(_Ts)> {};
template <class _Tp, size_t _Count>
struct tuple_size<array<_Tp, _Count>> : integral_constant<size_t, _Count> {};
template <class _Tp>
inline constexpr size_t tuple_size_v = tuple_size<_Tp>::value;

template <size_t _Index, class _Tp>
struct tuple_element;
template <size_t _Index, class _Tp>
using tuple_element_t = typename tuple_element<_Index, _Tp>::type;
template <size_t _Index, class _Tp>
struct tuple_element<_Index, const _Tp> : add_const<tuple_element_t<_Index, _Tp>> {};
template <size_t _Index, class... _Ts>
struct tuple_element<_Index, tuple<_Ts...>> : type_identity<__type_pack_element<_Index, _Ts...>> {};
template <size_t _Index, class _Tp, size_t _Count>
struct tuple_element<_Index, array<_Tp, _Count>> : type_identity<_Tp> {};

#define __CW_GET(qualifier, reference)                                                            \
  template <size_t _Index, class _Tp>                                                             \
  __CW_CONSTEXPR qualifier _Tp reference get(qualifier __element<_Index, _Tp> reference __from) { \
    return static_cast<qualifier _Tp reference>(__from.__value);                                  \
  }                                                                                               \
  template <size_t _Index, class _Tp, size_t _Count>                                              \
  __CW_CONSTEXPR qualifier _Tp reference get(qualifier array<_Tp, _Count> reference __from) {     \
    return static_cast<qualifier _Tp reference>(__from[_Index]);                                  \
  }
__CW_GET(, &)
__CW_GET(, &&)
__CW_GET(const, &)
#undef __CW_GET

}  // namespace std
