// crosswarp/tiles.h: a block's product of matrix tiles, on whatever matrix units the device has.
//
// A layout has an `Operand` in shared memory and the `Sums` that a thread holds. How either is laid
// out is the layout's own business, which is what lets one kernel reach every kind of unit.
#pragma once

#include <crosswarp/mma/fragments.h>
#include <crosswarp/tiles/copies.h>
#include <crosswarp/tiles/plain.h>

#if __CW_SM >= 75
#include <crosswarp/tiles/warp_groups.h>
#include <crosswarp/tiles/warps.h>
#elif defined(__CROSSWARP_AMD__)
#include <crosswarp/tiles/waves.h>
#endif

namespace __cw::tiles {

template <class _Element, int _Rows, int _Columns, int _Depth, int _Threads, bool _TransposeA,
          bool _TransposeB>
struct Shape {
  using Element = _Element;
  static constexpr int rows = _Rows, columns = _Columns, depth = _Depth, threads = _Threads;
  /// The sums that each thread holds.
  static constexpr int count = _Rows * _Columns / _Threads;
  static constexpr bool a_along_k = !_TransposeA, b_along_k = _TransposeB;
};

template <class _Shape>
__CW_DEVICE auto best_layout() {
#if __CW_SM >= 75
  if constexpr (suits_warp_groups<_Shape>) {
    return Identity<WarpGroupSums<_Shape>>();
  } else if constexpr (suits_warps<_Shape>) {
    return Identity<WarpSums<_Shape>>();
  } else
#elif defined(__CROSSWARP_AMD__)
  if constexpr (suits_waves<_Shape>) {
    return Identity<WaveSums<_Shape>>();
  } else
#endif
    return Identity<PlainSums<_Shape>>();
}

constexpr bool is_power_of_two(int __n) { return __n > 0 && (__n & (__n - 1)) == 0; }

}  // namespace __cw::tiles

namespace crosswarp {

/// The type of sums of products: `int` for bytes, `double` for doubles, and else `float`.
template <class _Element>
using SumOf = __cw::mma::Sum<_Element>;

/// Closes the group of the copies that this thread has started since the last call.
__CW_DEVICE void commit_copies() { __cw::tiles::commit(); }

/// A barrier, after which every thread sees all groups of copies but the newest `_Pending`.
template <int _Pending = 0>
__CW_DEVICE void wait_for_copies() {
  __cw::tiles::wait<_Pending>();
  __syncthreads();
}

/// A `_Rows` by `_Columns` tile of sums, zero at first, in the registers of a one-dimensional block
/// of `_Threads`. All of the block's threads make each call together.
///
/// An element is `half`, `nv_bfloat16`, `signed char`, `double`, or `float`, which is rounded to
/// TF32. A transposed operand is column-major in global memory.
template <class _Element, int _Rows, int _Columns, int _Depth, int _Threads,
          bool _TransposeA = false, bool _TransposeB = false>
class TileProduct {
  static_assert(__cw::tiles::is_power_of_two(_Rows) && __cw::tiles::is_power_of_two(_Columns) &&
                    __cw::tiles::is_power_of_two(_Depth) && __cw::tiles::is_power_of_two(_Threads),
                "a TileProduct's extents and threads are powers of two");
  static_assert(_Rows >= 32 && _Columns >= 32 && _Depth * sizeof(_Element) >= 32,
                "a TileProduct is at least 32 by 32, and 32 bytes deep");
  static_assert(_Threads >= 32 && _Rows * _Columns >= 8 * _Threads,
                "a TileProduct takes whole warps, and 8 sums or more for each thread");

  using __shape =
      __cw::tiles::Shape<_Element, _Rows, _Columns, _Depth, _Threads, _TransposeA, _TransposeB>;
  using __layout = typename decltype(__cw::tiles::best_layout<__shape>())::type;

  template <class _Operand, bool _Transposed>
  struct __tile {
    /// Starts to copy the tile whose first element is at `__from`, in global memory, and whose
    /// stored rows are `__ld` elements apart. Only `__rows` by `__columns` are read, and the rest
    /// becomes zero. `_Aligned` promises that each stored row starts on 16 bytes, and that zeros
    /// follow it if it does not end on them.
    template <bool _Aligned = false>
    __CW_DEVICE_MEMBER void copy_async(const _Element* __from, long long __ld, int __rows,
                                       int __columns) {
      __operand.template copy<_Threads, _Aligned ? 16 / sizeof(_Element) : 1>(
          __from, __ld, _Transposed ? __columns : __rows, _Transposed ? __rows : __columns);
    }

    _Operand __operand;
  };

 public:
  using Sum = SumOf<_Element>;
  /// Operands, to declare `__shared__`: A is `_Rows` by `_Depth`, and B `_Depth` by `_Columns`.
  using TileA = __tile<typename __layout::A, _TransposeA>;
  using TileB = __tile<typename __layout::B, _TransposeB>;

  /// `add` may return while this many products still read their tiles. It is 0 or 1.
  static constexpr int lag = __layout::lag;
  /// How many neighbours in a row `for_each` gives at a time. It is 1 or 2.
  static constexpr int run = __layout::run;

  /// Adds the product of two tiles, whose copies have been waited for.
  __CW_DEVICE_MEMBER void add(const TileA& __a, const TileB& __b) {
    __sums.add(__a.__operand, __b.__operand);
  }

  /// Waits until this thread's products no longer read their tiles.
  __CW_DEVICE_MEMBER void finish() { __sums.finish(); }

  /// Finishes, and calls `__visit(int row, int column, const Sum* sums)` for each run that this
  /// thread holds. The column is a multiple of `run`.
  template <class _Visit>
  __CW_DEVICE_MEMBER void for_each(_Visit __visit) {
    __sums.for_each(
        [&](int __row, int __column, const Sum* __run) { __visit(__row, __column, __run); });
  }

 private:
  __layout __sums;
};

}  // namespace crosswarp
