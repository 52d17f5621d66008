// CUB's operators, and the small types that go with its collectives.
#pragma once

#include <crosswarp/narrow/bfloat16.h>
#include <crosswarp/std/cuda_namespace.h>

#define CUB_VERSION 200000
#define CUB_PTX_WARP_THREADS 32
#define CUB_WARP_THREADS(architecture) 32
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))

namespace cub {

struct NullType {};

template <class _Key, class _Value>
struct KeyValuePair {
  using Key = _Key;
  using Value = _Value;

  KeyValuePair() = default;
  __CW_MEMBER KeyValuePair(const _Key& __key, const _Value& __value) : key(__key), value(__value) {}

  _Key key;
  _Value value;
};

/// Room for a value that has a constructor, which a __shared__ variable may not.
template <class _Tp>
struct Uninitialized {
  __CW_MEMBER _Tp& Alias() { return *reinterpret_cast<_Tp*>(__bytes); }

  alignas(_Tp) char __bytes[sizeof(_Tp)];
};

using Sum = ::std::plus<>;
using Equality = ::std::equal_to<>;
using Inequality = ::std::not_equal_to<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;

/// Of equal values, the one with the lower key wins.
template <class _Before>
struct __best_pair {
  template <class _Key, class _Value>
  __CW_MEMBER KeyValuePair<_Key, _Value> operator()(const KeyValuePair<_Key, _Value>& __a,
                                                    const KeyValuePair<_Key, _Value>& __b) const {
    const bool __tie = __a.value == __b.value;
    return _Before()(__b.value, __a.value) || (__tie && __b.key < __a.key) ? __b : __a;
  }
};
using ArgMax = __best_pair<::std::greater<>>;
using ArgMin = __best_pair<::std::less<>>;

__CW_DEVICE unsigned LaneId() { return __cw_lane_index(); }
__CW_DEVICE unsigned WarpId() { return __cw::rank_in_block() / 32; }
__CW_DEVICE void CTA_SYNC() { __syncthreads(); }
__CW_DEVICE void WARP_SYNC(unsigned __mask) { __syncwarp(__mask); }

// A lane whose source lies before `__first` or past `__last` keeps its own value.
template <int _Threads, class _Tp>
__CW_DEVICE _Tp ShuffleIndex(_Tp __value, int __source, unsigned __mask) {
  return __shfl_sync(__mask, __value, __source, _Threads);
}
template <int _Threads, class _Tp>
__CW_DEVICE _Tp ShuffleUp(_Tp __value, int __delta, int __first, unsigned __mask) {
  const int __rank = LaneId() % _Threads;
  return ShuffleIndex<_Threads>(__value, __rank - __delta < __first ? __rank : __rank - __delta,
                                __mask);
}
template <int _Threads, class _Tp>
__CW_DEVICE _Tp ShuffleDown(_Tp __value, int __delta, int __last, unsigned __mask) {
  const int __rank = LaneId() % _Threads;
  return ShuffleIndex<_Threads>(__value, __rank + __delta > __last ? __rank : __rank + __delta,
                                __mask);
}

template <class _Tp, int _Count, class _Op>
__CW_DEVICE _Tp __reduce_items(const _Tp (&__items)[_Count], _Op __combine) {
  _Tp __result = __items[0];
#pragma unroll
  for (int __i = 1; __i < _Count; ++__i) __result = __combine(__result, __items[__i]);
  return __result;
}

}  // namespace cub
