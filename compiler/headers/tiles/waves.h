// The layout of tiles for AMD's matrix units, on which a whole wave multiplies squares of 16 by 16.
//
// Which GPU it is becomes known only when the driver compiles, so all three forms are here, and the
// driver keeps one: MFMA for waves of 64, WMMA for waves of 32, or plain arithmetic.
#pragma once

namespace __cw::tiles {

template <class _Shape>
constexpr bool suits_waves =
    _Shape::threads >= 64 && mma::matrix_element<typename _Shape::Element> >= 0;

template <class _Shape, int _Lanes>
struct WavePatch {
  using Element = typename _Shape::Element;
  using Sum = mma::Sum<Element>;
  static constexpr int across =
      warps_across(_Shape::rows, _Shape::columns, _Shape::threads / _Lanes);
  /// A lane's share of a square's sums, and of a line of an operand.
  static constexpr int sums = 256 / _Lanes, depth = _Lanes == 64 ? 4 : 16;
  static constexpr int words = depth * sizeof(Element) / 4;
  /// A wave's patch, in squares.
  static constexpr int width = _Shape::columns / across / 16, height = _Shape::count / sums / width;

  __CW_DEVICE unsigned top() { return threadIdx.x / _Lanes / across * height * 16; }
  __CW_DEVICE unsigned left() { return threadIdx.x / _Lanes % across * width * 16; }
  __CW_DEVICE unsigned quarter() { return threadIdx.x % _Lanes / 16; }

  template <class _Operand>
  __CW_DEVICE mma::Words load(const _Operand& __operand, unsigned __first, unsigned __k) {
    using _Pack = Run<unsigned, least(words, 4)>;
    const auto* __packs = reinterpret_cast<const _Pack*>(
        &__operand.at(__first + threadIdx.x % 16, __k + quarter() * depth % 16));
    const _Pack __low = __packs[0], __high = __packs[words / 8];
    mma::Words __words = 0;
#pragma unroll
    for (int __i = 0; __i < words; ++__i) __words[__i] = (__i < 4 ? __low : __high).__at[__i % 4];
    return __words;
  }

  template <class _A, class _B>
  __CW_DEVICE void add(Sum* __sums, const _A& __a, const _B& __b) {
#pragma unroll 1
    for (int __k = 0; __k < _Shape::depth; __k += 16) {
      mma::Words __columns[width];
#pragma unroll
      for (int __j = 0; __j < width; ++__j) __columns[__j] = load(__b, left() + 16 * __j, __k);
#pragma unroll
      for (int __i = 0; __i < height; ++__i) {
        const mma::Words __rows = load(__a, top() + 16 * __i, __k);
#pragma unroll
        for (int __j = 0; __j < width; ++__j) {
          Sum* const __square = __sums + (__i * width + __j) * sums;
          mma::Words __words = 0;
#pragma unroll
          for (int __e = 0; __e < sums; ++__e)
            __words[__e] = __builtin_bit_cast(unsigned, __square[__e]);
          __words = mma::__cw_matrix_multiply_add_in_wave(mma::matrix_element<Element>, __rows,
                                                          __columns[__j], __words);
#pragma unroll
          for (int __e = 0; __e < sums; ++__e)
            __square[__e] = __builtin_bit_cast(Sum, unsigned(__words[__e]));
        }
      }
    }
  }

  __CW_DEVICE mma::Place place(int __index) {
    const unsigned __square = __index / sums, __own = __index % sums;
    const unsigned __row = _Lanes == 64 ? 4 * quarter() + __own : 2 * __own + quarter();
    return {top() + __square / width * 16 + __row,
            left() + __square % width * 16 + threadIdx.x % 16};
  }
};

template <class _Shape>
struct WaveSums {
  using Element = typename _Shape::Element;
  using A = PaddedOperand<Element, Element, _Shape::rows, _Shape::depth, _Shape::a_along_k, true>;
  using B =
      PaddedOperand<Element, Element, _Shape::columns, _Shape::depth, _Shape::b_along_k, true>;
  static constexpr int lag = 0, run = 1;

  template <class _Use>
  __CW_DEVICE auto with_patch(_Use __use) {
    if (mma::__cw_matrix_wave() == 64) return __use(WavePatch<_Shape, 64>());
    if (mma::__cw_matrix_wave() == 32) return __use(WavePatch<_Shape, 32>());
    return __use(PlainPatch<_Shape>());
  }

  __CW_DEVICE_MEMBER void add(const A& __a, const B& __b) {
    with_patch([&](auto __patch) { __patch.add(__sums, __a, __b); });
  }

  __CW_DEVICE_MEMBER void finish() {}

  template <class _Visit>
  __CW_DEVICE_MEMBER void for_each(_Visit __visit) {
#pragma unroll
    for (int __i = 0; __i < _Shape::count; ++__i) {
      const auto [__row, __column] = with_patch([=](auto __patch) { return __patch.place(__i); });
      __visit(int(__row), int(__column), __sums + __i);
    }
  }

  mma::Sum<Element> __sums[_Shape::count] = {};
};

}  // namespace __cw::tiles
