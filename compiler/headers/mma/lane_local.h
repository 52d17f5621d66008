// The layout of matrix fragments for devices without matrix units.
//
// A lane owns a small rectangle of the result, and holds the whole rows of A and columns of B that
// it needs. Loads are repeated among lanes, but a product takes no shuffle, which on some OpenCL
// devices would cost two barriers.
#pragma once

namespace __cw::mma {

template <int _Rows, int _Columns>
struct Rectangle {
  static constexpr int __height = _Rows * _Columns > 64 ? 2 : 1,
                       __width = _Rows * _Columns / 32 / __height;

  __CW_DEVICE unsigned top() { return __cw_lane_index() / (_Columns / __width) * __height; }
  __CW_DEVICE unsigned left() { return __cw_lane_index() % (_Columns / __width) * __width; }
};

template <int _Rows, int _Columns>
__CW_DEVICE Place sum_place(int __index) {
  using _Own = Rectangle<_Rows, _Columns>;
  return {_Own::top() + __index / _Own::__width, _Own::left() + __index % _Own::__width};
}

template <int _Rows, int _Columns, int _Depth, class _Element>
struct Tile {
  using _Own = Rectangle<_Rows, _Columns>;

  template <bool _IsA>
  static constexpr int operand_size = (_IsA ? _Own::__height : _Own::__width) * _Depth;

  template <bool _IsA>
  __CW_DEVICE Place operand_place(unsigned __index) {
    return {(_IsA ? _Own::top() : _Own::left()) + __index / _Depth, __index % _Depth};
  }

  __CW_DEVICE void multiply(Sum<_Element>* __sums, const _Element* __a, const _Element* __b) {
    // No lane may go on to overwrite a matrix that another has yet to load.
    __syncwarp();
    // Kernels unroll dozens of products, which would take minutes to compile if each were unrolled.
#pragma unroll 1
    for (int __k = 0; __k < _Depth; ++__k) {
#pragma unroll
      for (int __i = 0; __i < _Own::__height * _Own::__width; ++__i) {
        add_product(__sums[__i], __a[__i / _Own::__width * _Depth + __k],
                    __b[__i % _Own::__width * _Depth + __k]);
      }
    }
  }
};

}  // namespace __cw::mma
