// The layout of matrix fragments on AMD's GPUs, which is that of gfx11's WMMA.
//
// A lane holds one whole row of A and one whole column of B, and of the result a part of that
// column. Which GPU it is becomes known only when the driver compiles, so the products on matrix
// units are in targets/opencl/support/amd_matrices.cl. Without one, the rows of A are shuffled.
#pragma once

namespace __cw::mma {

using Words = unsigned __attribute__((ext_vector_type(8)));

/// How the products name their operands' type. The units take no other.
template <class _Element>
constexpr int matrix_element = __is_same(_Element, __half)          ? 0
                               : __is_same(_Element, __nv_bfloat16) ? 1
                               : __is_same(_Element, signed char)   ? 2
                                                                    : -1;

__CW_CONVERGENT unsigned __cw_has_matrix_unit();
__CW_CONVERGENT Words __cw_matrix_multiply_add(unsigned __element, Words __a, Words __b,
                                               Words __sums);

/// The lanes that the matrix unit spans, or zero without one.
__CW_PURE unsigned __cw_matrix_wave();
/// The unit's own instruction. A wave of 64 uses the first words of each operand.
__CW_CONVERGENT Words __cw_matrix_multiply_add_in_wave(unsigned __element, Words __a, Words __b,
                                                       Words __sums);

template <int _Rows, int _Columns>
__CW_DEVICE Place sum_place(int __index) {
  const unsigned __lane = __cw_lane_index();
  return {__index * (32 / _Columns) + __lane / _Columns, __lane % _Columns};
}

template <int _Rows, int _Columns, int _Depth, class _Element>
struct Tile {
  static constexpr int line_bytes = _Depth * sizeof(_Element);

  template <bool _IsA>
  static constexpr int operand_size = _Depth;

  template <bool _IsA>
  __CW_DEVICE Place operand_place(unsigned __index) {
    return {__cw_lane_index() % (_IsA ? _Rows : _Columns), __index};
  }

  __CW_DEVICE Words words_of(const _Element* __line) {
    Words __words = 0;
    __builtin_memcpy(&__words, __line, line_bytes);
    return __words;
  }

  __CW_DEVICE void multiply_by_shuffles(Sum<_Element>* __sums, Words __a, const _Element* __b) {
#pragma unroll
    for (int __i = 0; __i < _Rows * _Columns / 32; ++__i) {
      Words __words = 0;
#pragma unroll
      for (int __word = 0; __word < line_bytes / 4; ++__word)
        __words[__word] = __cw_shuffle(~0u, __a[__word], sum_place<_Rows, _Columns>(__i).__line);
      _Element __row[_Depth];
      __builtin_memcpy(__row, &__words, line_bytes);
#pragma unroll
      for (int __k = 0; __k < _Depth; ++__k) add_product(__sums[__i], __row[__k], __b[__k]);
    }
  }

  __CW_DEVICE void multiply(Sum<_Element>* __sums, const _Element* __a, const _Element* __b) {
    constexpr int __element = matrix_element<_Element>;
    __syncwarp();
    if constexpr (_Rows == 16 && _Columns == 16 && __element >= 0) {
      if (__cw_has_matrix_unit()) {
        Words __words;
        __builtin_memcpy(&__words, __sums, sizeof(__words));
        __words = __cw_matrix_multiply_add(__element, words_of(__a), words_of(__b), __words);
        __builtin_memcpy(__sums, &__words, sizeof(__words));
        return;
      }
    }
    multiply_by_shuffles(__sums, words_of(__a), __b);
  }
};

}  // namespace __cw::mma
