// mma.h: nvcuda::wmma, over a layout that says which elements a lane holds and multiplies them.
//
// A layout defines `sum_place(index)`, the row and column of an accumulator's element, and a `Tile`
// with `multiply`, `operand_size` and `operand_place(index)`: a row of A or column of B, and a k.
// Each aligned word of an operand holds consecutive k.
#pragma once

#include <crosswarp/narrow/bfloat16.h>

namespace __cw::mma {

struct Place {
  unsigned __line, __position;
};

/// The type in which the sums of products of an element are kept.
template <class _Element>
struct Widened : Identity<float> {};
template <>
struct Widened<double> : Identity<double> {};
template <>
struct Widened<signed char> : Identity<int> {};
template <>
struct Widened<unsigned char> : Identity<int> {};
template <class _Element>
using Sum = typename Widened<_Element>::type;

/// A float operand is a tf32, of which the hardware ignores the last 13 bits.
template <class _Element>
__CW_DEVICE Sum<_Element> value_of(_Element __element) {
  if constexpr (__is_same(_Element, float)) return __uint_as_float(bits_of(__element) & ~0x1fffu);
  return __element;
}

/// One step of a product, for the layouts that use plain arithmetic.
template <class _Element>
__CW_DEVICE void add_product(Sum<_Element>& __sum, _Element __a, _Element __b) {
  if constexpr (__is_integral(_Element)) {
    __sum = unsigned(__sum) + value_of(__a) * value_of(__b);
  } else {
    __sum = fma(value_of(__a), value_of(__b), __sum);
  }
}

}  // namespace __cw::mma

#if __CW_SM >= 75
#include <crosswarp/mma/tensor_cores.h>
#elif defined(__CROSSWARP_AMD__)
#include <crosswarp/mma/matrix_cores.h>
#else
#include <crosswarp/mma/lane_local.h>
#endif

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

template <class _Tp>
struct __storage : __cw::Identity<_Tp> {};
template <>
struct __storage<precision::tf32> : __cw::Identity<float> {};

template <class _Use, int _Rows, int _Columns, int _Depth, class _Tp, class _Layout = void>
struct fragment {
  using element_type = typename __storage<_Tp>::type;
  using storage_element_type = element_type;
  using __tile = __cw::mma::Tile<_Rows, _Columns, _Depth, element_type>;

  static constexpr int num_elements =
      __is_same(_Use, accumulator) ? _Rows * _Columns / 32
                                   : __tile::template operand_size<__is_same(_Use, matrix_a)>;
  static constexpr int num_storage_elements = num_elements;

  alignas(4) alignas(element_type) element_type x[num_elements];
};

/// Rounds to 10 bits of fraction, and ties away from zero.
__CW_DEVICE float __float_to_tf32(float __x) {
  return __x != __x ? __x : __uint_as_float((__float_as_uint(__x) + 0x1000) & ~0x1fffu);
}

template <class _Fragment>
__CW_DEVICE void fill_fragment(_Fragment& __fragment, typename _Fragment::element_type __value) {
#pragma unroll
  for (auto& __element : __fragment.x) __element = __value;
}

template <class _Use, int _Rows, int _Columns, int _Depth, class _Tp, class _Layout>
__CW_DEVICE void load_matrix_sync(fragment<_Use, _Rows, _Columns, _Depth, _Tp, _Layout>& __fragment,
                                  const typename __storage<_Tp>::type* __matrix,
                                  unsigned __stride) {
  using _Fragment = __remove_reference_t(decltype(__fragment));
  constexpr bool __is_a = __is_same(_Use, matrix_a);
  constexpr bool __along_depth = __is_a == __is_same(_Layout, row_major);
  constexpr int __run = __along_depth && sizeof(*__matrix) < 4 ? 4 / sizeof(*__matrix) : 1;
  __syncwarp();
#pragma unroll
  for (int __i = 0; __i < _Fragment::num_elements; __i += __run) {
    const auto [__line, __k] = _Fragment::__tile::template operand_place<__is_a>(__i);
    const auto* __source = __matrix + (__along_depth ? size_t(__line) * __stride + __k
                                                     : size_t(__k) * __stride + __line);
    if constexpr (__run == 1) {
      __fragment.x[__i] = *__source;
    } else {
      using _Word [[gnu::may_alias]] = unsigned;
      reinterpret_cast<_Word&>(__fragment.x[__i]) = *reinterpret_cast<const _Word*>(__source);
    }
  }
}

template <int _Rows, int _Columns>
__CW_DEVICE size_t __sum_offset(int __index, unsigned __stride, layout_t __layout) {
  const auto [__row, __column] = __cw::mma::sum_place<_Rows, _Columns>(__index);
  return __layout == mem_row_major ? size_t(__row) * __stride + __column
                                   : size_t(__column) * __stride + __row;
}

template <int _Rows, int _Columns, int _Depth, class _Tp>
__CW_DEVICE void load_matrix_sync(fragment<accumulator, _Rows, _Columns, _Depth, _Tp>& __fragment,
                                  const _Tp* __matrix, unsigned __stride, layout_t __layout) {
  __syncwarp();
#pragma unroll
  for (int __i = 0; __i < _Rows * _Columns / 32; ++__i)
    __fragment.x[__i] = __matrix[__sum_offset<_Rows, _Columns>(__i, __stride, __layout)];
}

template <int _Rows, int _Columns, int _Depth, class _Tp>
__CW_DEVICE void store_matrix_sync(
    _Tp* __matrix, const fragment<accumulator, _Rows, _Columns, _Depth, _Tp>& __fragment,
    unsigned __stride, layout_t __layout) {
  __syncwarp();
#pragma unroll
  for (int __i = 0; __i < _Rows * _Columns / 32; ++__i)
    __matrix[__sum_offset<_Rows, _Columns>(__i, __stride, __layout)] = __fragment.x[__i];
  __syncwarp();
}

/// Half accumulators are rounded once a call. Integer sums may `__saturate`.
template <int _Rows, int _Columns, int _Depth, class _Result, class _Addend, class _Tp,
          class _LayoutA, class _LayoutB>
__CW_DEVICE void mma_sync(fragment<accumulator, _Rows, _Columns, _Depth, _Result>& __d,
                          const fragment<matrix_a, _Rows, _Columns, _Depth, _Tp, _LayoutA>& __a,
                          const fragment<matrix_b, _Rows, _Columns, _Depth, _Tp, _LayoutB>& __b,
                          const fragment<accumulator, _Rows, _Columns, _Depth, _Addend>& __c,
                          bool __saturate = false) {
  using _Element = typename __storage<_Tp>::type;
  constexpr int __count = _Rows * _Columns / 32;
  __saturate &= __is_integral(_Element);
  __cw::mma::Sum<_Element> __sums[__count];
#pragma unroll
  for (int __i = 0; __i < __count; ++__i) {
    __sums[__i] = __c.x[__i];
    if (__saturate) __sums[__i] = 0;
  }
  __cw::mma::Tile<_Rows, _Columns, _Depth, _Element>::multiply(__sums, __a.x, __b.x);
#pragma unroll
  for (int __i = 0; __i < __count; ++__i) {
    if constexpr (__is_integral(_Element)) {
      if (__saturate)
        __sums[__i] = min(max(0LL + __sums[__i] + __c.x[__i], 0LL + INT_MIN), 0LL + INT_MAX);
    }
    __d.x[__i] = __sums[__i];
  }
}

}  // namespace nvcuda::wmma
