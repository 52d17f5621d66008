// The layout of tiles for devices without matrix units.
//
// All lanes read the same element of A and neighbouring elements of B, which suits a CPU's vectors
// as well as a GPU's banks. Elements are widened once, on their way into shared memory.
#pragma once

namespace __cw::tiles {

/// The value with which an element enters a product.
template <class _Element>
__CW_DEVICE mma::Sum<_Element> factor_of(_Element __element) {
  if constexpr (__is_same(_Element, float)) return nvcuda::wmma::__float_to_tf32(__element);
  return __element;
}

/// `_Lines` rows of A or columns of B, `_Depth` deep, kept as `_Stored`. `_AlongK` says whether k
/// is contiguous in global memory, and `_StoredAlongK` whether it is here.
template <class _Element, class _Stored, int _Lines, int _Depth, bool _AlongK, bool _StoredAlongK>
struct alignas(16) PaddedOperand {
  template <int _Threads, int _Width>
  __CW_DEVICE_MEMBER void copy(const _Element* __from, long long __ld, int __rows, int __columns) {
    const auto __for_each = [&](auto __move) {
      for_each_run<_Threads, _AlongK ? _Lines : _Depth, _AlongK ? _Depth : _Lines, _Width>(
          __from, __ld, __rows, __columns, __move);
    };
    // If registers can hold the thread's whole share, its loads all start before the first store.
    constexpr int __share = most(_Lines * _Depth / _Width / _Threads, 1);
    constexpr bool __holds = _Width > 1 && __share <= 8;
    Run<_Element, _Width> __held[__holds ? __share : 1];
    if constexpr (__holds) {
      int __loaded = 0;
      __for_each([&](int, int, int, const _Element* __source, bool __is_inside) {
        __held[__loaded++] = load_or_zero<_Width>(__source, __is_inside);
      });
    }
    int __stored = 0;
    __for_each(
        [&](int __row, int __more_rows, int __column, const _Element* __source, bool __is_inside) {
          put(__row + __more_rows, __column,
              __holds ? __held[__stored++] : load_or_zero<_Width>(__source, __is_inside));
        });
  }

  template <int _Width>
  __CW_DEVICE_MEMBER void put(int __row, int __column, const Run<_Element, _Width>& __run) {
    if constexpr (keeps_type && _AlongK == _StoredAlongK) {
      reinterpret_cast<Run<_Element, _Width>&>(__at[__row][__column]) = __run;
    } else {
#pragma unroll
      for (int __i = 0; __i < _Width; ++__i) {
        _Stored& __place =
            _AlongK == _StoredAlongK ? __at[__row][__column + __i] : __at[__column + __i][__row];
        if constexpr (keeps_type) {
          __place = __run.__at[__i];
        } else {
          __place = factor_of(__run.__at[__i]);
        }
      }
    }
  }

  __CW_DEVICE_MEMBER const _Stored& at(int __line, int __k) const {
    return _StoredAlongK ? __at[__line][__k] : __at[__k][__line];
  }

  static constexpr bool keeps_type = __is_same(_Element, _Stored) && !__is_same(_Element, float);

  /// The padding spreads a column over the banks.
  _Stored __at[_StoredAlongK ? _Lines : _Depth]
              [(_StoredAlongK ? _Depth : _Lines) + 16 / sizeof(_Stored)];
};

/// A thread's `height` neighbouring rows, and its `width` columns, which are 32 apart.
template <class _Shape>
struct PlainPatch {
  using Sum = mma::Sum<typename _Shape::Element>;
  static constexpr int width =
      least(most(_Shape::count / least(_Shape::rows, 16), 1), _Shape::columns / 32);
  static constexpr int height = _Shape::count / width, warps_across = _Shape::columns / 32 / width;

  __CW_DEVICE int top() { return threadIdx.x / 32 / warps_across * height; }
  __CW_DEVICE int left() { return threadIdx.x / 32 % warps_across * 32 * width + threadIdx.x % 32; }

  template <class _A, class _B>
  __CW_DEVICE void add(Sum* __sums, const _A& __a, const _B& __b) {
#pragma unroll 1
    for (int __k = 0; __k < _Shape::depth; ++__k) {
      Sum __factors[width];
#pragma unroll
      for (int __j = 0; __j < width; ++__j) __factors[__j] = __b.at(left() + 32 * __j, __k);
#pragma unroll
      for (int __i = 0; __i < height; ++__i) {
        const Sum __factor = __a.at(top() + __i, __k);
#pragma unroll
        for (int __j = 0; __j < width; ++__j) {
          Sum& __sum = __sums[__i * width + __j];
          if constexpr (__is_integral(Sum)) {
            __sum = unsigned(__sum) + __factor * __factors[__j];
          } else {
            __sum = fma(__factor, __factors[__j], __sum);
          }
        }
      }
    }
  }

  __CW_DEVICE mma::Place place(int __index) {
    return {unsigned(top() + __index / width), unsigned(left() + __index % width * 32)};
  }
};

template <class _Shape>
struct PlainSums {
  using Element = typename _Shape::Element;
  using Sum = mma::Sum<Element>;
  using A = PaddedOperand<Element, Sum, _Shape::rows, _Shape::depth, _Shape::a_along_k,
                          _Shape::a_along_k>;
  using B = PaddedOperand<Element, Sum, _Shape::columns, _Shape::depth, _Shape::b_along_k, false>;
  static constexpr int lag = 0, run = 1;

  __CW_DEVICE_MEMBER void add(const A& __a, const B& __b) {
    PlainPatch<_Shape>::add(__sums, __a, __b);
  }

  __CW_DEVICE_MEMBER void finish() {}

  template <class _Visit>
  __CW_DEVICE_MEMBER void for_each(_Visit __visit) {
#pragma unroll
    for (int __i = 0; __i < _Shape::count; ++__i) {
      const auto [__row, __column] = PlainPatch<_Shape>::place(__i);
      __visit(int(__row), int(__column), __sums + __i);
    }
  }

  Sum __sums[_Shape::count] = {};
};

/// How many of `__warps` to lay side by side, so that each has as square a patch as it can.
constexpr int warps_across(int __rows, int __columns, int __warps) {
  if (__warps == 1) return 1;
  return __columns > __rows ? 2 * warps_across(__rows, __columns / 2, __warps / 2)
                            : warps_across(__rows / 2, __columns, __warps / 2);
}

}  // namespace __cw::tiles
