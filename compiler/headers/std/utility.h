// <utility> and <initializer_list>.
#pragma once

#include <crosswarp/std/type_traits.h>

namespace std {

enum class byte : unsigned char {};

template <class _Tp>
class initializer_list {
 public:
  using value_type = _Tp;

  initializer_list() = default;
  __CW_CONSTEXPR size_t size() const noexcept { return __count; }
  __CW_CONSTEXPR const _Tp* begin() const noexcept { return __first; }
  __CW_CONSTEXPR const _Tp* end() const noexcept { return __first + __count; }

 private:
  const _Tp* __first = nullptr;
  size_t __count = 0;
};

template <class _Tp>
__CW_CONSTEXPR remove_reference_t<_Tp>&& move(_Tp&& __value) noexcept {
  return static_cast<remove_reference_t<_Tp>&&>(__value);
}
template <class _Tp>
__CW_CONSTEXPR _Tp&& forward(remove_reference_t<_Tp>& __value) noexcept {
  return static_cast<_Tp&&>(__value);
}
template <class _Tp>
__CW_CONSTEXPR _Tp&& forward(remove_reference_t<_Tp>&& __value) noexcept {
  return static_cast<_Tp&&>(__value);
}
template <class _Tp>
__CW_CONSTEXPR const _Tp& as_const(_Tp& __value) noexcept {
  return __value;
}
template <class _Tp>
__CW_CONSTEXPR _Tp* addressof(_Tp& __value) noexcept {
  return __builtin_addressof(__value);
}

template <class _Tp, class _Up = _Tp>
__CW_CONSTEXPR _Tp exchange(_Tp& __place, _Up&& __value) {
  _Tp __before = std::move(__place);
  __place = std::forward<_Up>(__value);
  return __before;
}
template <class _Tp>
__CW_CONSTEXPR enable_if_t<is_move_constructible_v<_Tp>> swap(_Tp& __a, _Tp& __b) {
  __a = std::exchange(__b, std::move(__a));
}

template <class _Tp, _Tp... _Values>
struct integer_sequence {
  using value_type = _Tp;
  static __CW_CONSTEXPR size_t size() noexcept { return sizeof...(_Values); }
};
template <size_t... _Values>
using index_sequence = integer_sequence<size_t, _Values...>;
template <class _Tp, _Tp _Count>
using make_integer_sequence = __make_integer_seq<integer_sequence, _Tp, _Count>;
template <size_t _Count>
using make_index_sequence = make_integer_sequence<size_t, _Count>;
template <class... _Ts>
using index_sequence_for = make_index_sequence<sizeof...(_Ts)>;

template <class _First, class _Second>
struct pair {
  using first_type = _First;
  using second_type = _Second;

  __CW_CONSTEXPR pair() : first(), second() {}
  __CW_CONSTEXPR pair(const _First& __a, const _Second& __b) : first(__a), second(__b) {}
  template <class _Tp, class _Up>
  __CW_CONSTEXPR pair(const pair<_Tp, _Up>& __other)
      : first(__other.first), second(__other.second) {}

  friend __CW_CONSTEXPR bool operator==(const pair& __a, const pair& __b) {
    return __a.first == __b.first && __a.second == __b.second;
  }
  friend __CW_CONSTEXPR bool operator<(const pair& __a, const pair& __b) {
    return __a.first < __b.first || (!(__b.first < __a.first) && __a.second < __b.second);
  }
  friend __CW_CONSTEXPR bool operator>(const pair& __a, const pair& __b) { return __b < __a; }
  friend __CW_CONSTEXPR bool operator<=(const pair& __a, const pair& __b) { return !(__b < __a); }
  friend __CW_CONSTEXPR bool operator>=(const pair& __a, const pair& __b) { return !(__a < __b); }

  _First first;
  _Second second;
};
template <class _First, class _Second>
__CW_CONSTEXPR pair<_First, _Second> make_pair(_First __a, _Second __b) {
  return {__a, __b};
}

}  // namespace std
