// <span>.
#pragma once

#include <crosswarp/std/tuple.h>

namespace std {

inline constexpr size_t dynamic_extent = SIZE_MAX;

template <size_t _Extent>
struct __span_size {
  __CW_CONSTEXPR __span_size(size_t) {}
  __CW_CONSTEXPR operator size_t() const { return _Extent; }
};

template <class _Tp, size_t _Extent = dynamic_extent>
class span {
 public:
  using element_type = _Tp;
  using value_type = remove_cv_t<_Tp>;
  using size_type = size_t;
  using iterator = _Tp*;
  static constexpr size_t extent = _Extent;

  span() = default;
  __CW_CONSTEXPR span(_Tp* __first, size_t __count) : __first(__first), __count(__count) {}
  template <class _End>
  __CW_CONSTEXPR span(_Tp* __first, _End* __last) : span(__first, __last - __first) {}
  template <class _Range, class = decltype(std::data(declval<_Range&>()))>
  __CW_CONSTEXPR span(_Range&& __range) : span(std::data(__range), std::size(__range)) {}

  __CW_CONSTEXPR _Tp* data() const { return __first; }
  __CW_CONSTEXPR size_t size() const { return __count; }
  __CW_CONSTEXPR size_t size_bytes() const { return size() * sizeof(_Tp); }
  __CW_CONSTEXPR bool empty() const { return size() == 0; }
  __CW_CONSTEXPR _Tp* begin() const { return __first; }
  __CW_CONSTEXPR _Tp* end() const { return __first + size(); }
  __CW_CONSTEXPR _Tp& operator[](size_t __i) const { return __first[__i]; }
  __CW_CONSTEXPR _Tp& front() const { return *__first; }
  __CW_CONSTEXPR _Tp& back() const { return end()[-1]; }

  __CW_CONSTEXPR span<_Tp> first(size_t __length) const { return {__first, __length}; }
  __CW_CONSTEXPR span<_Tp> last(size_t __length) const { return {end() - __length, __length}; }
  __CW_CONSTEXPR span<_Tp> subspan(size_t __offset, size_t __length = dynamic_extent) const {
    return {__first + __offset, __length == dynamic_extent ? size() - __offset : __length};
  }

 private:
  _Tp* __first = nullptr;
  [[no_unique_address]] conditional_t<_Extent == dynamic_extent, size_t, __span_size<_Extent>>
      __count = 0;
};
template <class _Tp, class _End>
__host__ __device__ span(_Tp*, _End) -> span<_Tp>;
template <class _Range>
__host__ __device__ span(_Range&&)
    -> span<remove_pointer_t<decltype(std::data(declval<_Range&>()))>>;

}  // namespace std
