// How a block's threads share the copy of a tile, and how they wait for it.
#pragma once

#if __CW_SM == 90 && __CUDA_ARCH__ == 900
/// Only Hopper has wgmma, and NVIDIA's OpenCL does not assemble it.
#define __CW_WARP_GROUPS 1
#else
#define __CW_WARP_GROUPS 0
#endif

namespace __cw::tiles {

constexpr int least(int __a, int __b) { return __a < __b ? __a : __b; }
constexpr int most(int __a, int __b) { return __a < __b ? __b : __a; }

/// Neighbouring elements that move in one access.
template <class _Element, int _Width>
struct alignas(_Width * sizeof(_Element)) Run {
  _Element __at[_Width];
};

/// Deals the runs of a `_Rows` by `_Columns` tile to the threads, and calls `__move(row, more_rows,
/// column, source, is_inside)` for each of this thread's. `more_rows` is a constant to add to
/// `row`.
template <int _Threads, int _Rows, int _Columns, int _Width, class _Element, class _Move>
__CW_DEVICE void for_each_run(const _Element* __from, long long __ld, int __rows, int __columns,
                              _Move __move) {
  constexpr int __across = least(_Columns / _Width, _Threads), __down = _Threads / __across;
  // With many passes, unrolling them all would only lengthen the code.
  constexpr int __unrolled = least(most(_Rows / __down, 1), 32);
  const int __row = threadIdx.x / __across, __column = threadIdx.x % __across * _Width;
  if (__down > _Rows && __row >= _Rows) return;
  __from += __row * __ld + __column;
#pragma unroll __unrolled
  for (int __i = 0; __i < _Rows; __i += __down, __from += __down * __ld) {
#pragma unroll
    for (int __j = 0; __j < _Columns; __j += __across * _Width) {
      __move(__row, __i, __column + __j, __from + __j,
             (__i < __rows - __row) & (__j < __columns - __column));
    }
  }
}

template <int _Width, class _Element>
__CW_DEVICE Run<_Element, _Width> load_or_zero(const _Element* __from, bool __is_inside) {
  using _Word = decltype(__builtin_choose_expr(_Width > 1, uint4(), _Element()));
  _Word __word = {};
  if (__is_inside) __word = *reinterpret_cast<const _Word*>(__from);
  return __builtin_bit_cast(Run<_Element, _Width>, __word);
}

__CW_DEVICE void commit() {
#if __CW_SM >= 80
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int _Pending>
__CW_DEVICE void wait() {
#if __CW_SM >= 80
  asm volatile("cp.async.wait_group %0;" ::"n"(_Pending) : "memory");
#endif
#if __CW_WARP_GROUPS
  // wgmma reads shared memory by a path of its own, which a barrier does not order.
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

}  // namespace __cw::tiles
