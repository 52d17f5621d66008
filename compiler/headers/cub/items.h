// cub::BlockLoad and BlockStore, which move each thread's array of items. The choice
// of algorithm counts only where it decides which items a thread gets.
#pragma once

#include <crosswarp/cub/operators.h>

namespace cub {

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

/// Visits a thread's items among the block's first `__valid`, each with its place in the block.
/// They are consecutive if `_Stride` is zero.
template <int _Stride, int _Count, class _Visit>
__CW_DEVICE void __each_item(int __rank, int __valid, _Visit __visit) {
#pragma unroll
  for (int __i = 0; __i < _Count; ++__i) {
    const int __place = _Stride ? __i * _Stride + __rank : __rank * _Count + __i;
    if (__place < __valid) __visit(__i, __place);
  }
}

template <int _Threads, class _Iterator, class _Tp, int _Count, class... _Otherwise>
__CW_DEVICE void LoadDirectStriped(int __rank, _Iterator __source, _Tp (&__items)[_Count],
                                   int __valid = INT_MAX, _Otherwise... __otherwise) {
  for (_Tp& __item : __items) ((__item = __otherwise), ...);
  __each_item<_Threads, _Count>(__rank, __valid,
                                [&](int __i, int __place) { __items[__i] = __source[__place]; });
}
template <int _Threads, class _Iterator, class _Tp, int _Count>
__CW_DEVICE void StoreDirectStriped(int __rank, _Iterator __target, const _Tp (&__items)[_Count],
                                    int __valid = INT_MAX) {
  __each_item<_Threads, _Count>(__rank, __valid,
                                [&](int __i, int __place) { __target[__place] = __items[__i]; });
}
template <class _Iterator, class _Tp, int _Count, class... _Rest>
__CW_DEVICE void LoadDirectBlocked(int __rank, _Iterator __source, _Tp (&__items)[_Count],
                                   _Rest... __rest) {
  LoadDirectStriped<0>(__rank, __source, __items, __rest...);
}
template <class _Iterator, class _Tp, int _Count>
__CW_DEVICE void StoreDirectBlocked(int __rank, _Iterator __target, const _Tp (&__items)[_Count],
                                    int __valid = INT_MAX) {
  StoreDirectStriped<0>(__rank, __target, __items, __valid);
}

struct __without_storage {
  struct TempStorage {};

  __without_storage() = default;
  __CW_MEMBER explicit __without_storage(TempStorage&) {}
};

template <class _Tp, int _SizeX, int _Count, BlockLoadAlgorithm _Algorithm = BLOCK_LOAD_DIRECT,
          int _SizeY = 1, int _SizeZ = 1>
struct BlockLoad : __without_storage {
  using __without_storage::__without_storage;

  /// May end with the count of valid items, and a value for the others.
  template <class _Iterator, class... _Rest>
  __CW_DEVICE void Load(_Iterator __source, _Tp (&__items)[_Count], _Rest... __rest) {
    constexpr int __stride = _Algorithm == BLOCK_LOAD_STRIPED ? _SizeX * _SizeY * _SizeZ : 0;
    LoadDirectStriped<__stride>(__cw::rank_in_block(), __source, __items, __rest...);
  }
};

template <class _Tp, int _SizeX, int _Count, BlockStoreAlgorithm _Algorithm = BLOCK_STORE_DIRECT,
          int _SizeY = 1, int _SizeZ = 1>
struct BlockStore : __without_storage {
  using __without_storage::__without_storage;

  template <class _Iterator>
  __CW_DEVICE void Store(_Iterator __target, const _Tp (&__items)[_Count], int __valid = INT_MAX) {
    constexpr int __stride = _Algorithm == BLOCK_STORE_STRIPED ? _SizeX * _SizeY * _SizeZ : 0;
    StoreDirectStriped<__stride>(__cw::rank_in_block(), __target, __items, __valid);
  }
};

}  // namespace cub
