// cub::WarpReduce and cub::WarpScan. Both combine in lane order, so an operator need not commute.
#pragma once

#include <crosswarp/cub/operators.h>

namespace cub {

/// A logical warp whose size is not a power of two is the first lanes of a real one.
template <int _Threads>
struct __logical_warp {
  static_assert(_Threads >= 1 && _Threads <= 32, "a logical warp has from 1 to 32 threads");
  static constexpr int __width = (_Threads & (_Threads - 1)) == 0 ? _Threads : 32;

  struct TempStorage {};

  __CW_DEVICE int __rank() { return __cw_lane_index() % __width; }
  __CW_DEVICE unsigned __lanes() {
    return _Threads == 32 ? ~0u : ~0u >> (32 - _Threads) << (__cw_lane_index() - __rank());
  }
};

template <class _Tp, int _Threads = 32, int _UnusedArchitecture = 0>
class WarpReduce : public __logical_warp<_Threads> {
  using _Warp = __logical_warp<_Threads>;

 public:
  __CW_MEMBER explicit WarpReduce(typename _Warp::TempStorage&) {}

  /// The first lane gets the result of the first `__valid` lanes.
  template <class _Op>
  __CW_DEVICE _Tp Reduce(_Tp __value, _Op __combine, int __valid = _Threads) {
#pragma unroll
    for (int __delta = 1; __delta < _Threads; __delta *= 2) {
      const _Tp __later = __shfl_down_sync(_Warp::__lanes(), __value, __delta, _Warp::__width);
      if (_Warp::__rank() + __delta < min(__valid, _Threads)) __value = __combine(__value, __later);
    }
    return __value;
  }
  __CW_DEVICE _Tp Sum(_Tp __value, int __valid = _Threads) {
    return Reduce(__value, cub::Sum(), __valid);
  }
  __CW_DEVICE _Tp Max(_Tp __value, int __valid = _Threads) {
    return Reduce(__value, cub::Max(), __valid);
  }
  __CW_DEVICE _Tp Min(_Tp __value, int __valid = _Threads) {
    return Reduce(__value, cub::Min(), __valid);
  }

  /// The first lane of each segment gets that segment's result.
  template <class _Flag, class _Op>
  __CW_DEVICE _Tp TailSegmentedReduce(_Tp __value, _Flag __is_tail, _Op __combine) {
    return __up_to_tail(__value, __ballot_sync(_Warp::__lanes(), bool(__is_tail)), __combine);
  }
  template <class _Flag, class _Op>
  __CW_DEVICE _Tp HeadSegmentedReduce(_Tp __value, _Flag __is_head, _Op __combine) {
    return __up_to_tail(__value, __ballot_sync(_Warp::__lanes(), bool(__is_head)) >> 1, __combine);
  }
  template <class _Flag>
  __CW_DEVICE _Tp TailSegmentedSum(_Tp __value, _Flag __is_tail) {
    return TailSegmentedReduce(__value, __is_tail, cub::Sum());
  }
  template <class _Flag>
  __CW_DEVICE _Tp HeadSegmentedSum(_Tp __value, _Flag __is_head) {
    return HeadSegmentedReduce(__value, __is_head, cub::Sum());
  }

 private:
  template <class _Op>
  __CW_DEVICE _Tp __up_to_tail(_Tp __value, unsigned __tails, _Op __combine) {
    const int __length = __builtin_ctzg(__tails >> __cw_lane_index(), 32) + 1;
    return Reduce(__value, __combine, _Warp::__rank() + __length);
  }
};

template <class _Tp, int _Threads = 32, int _UnusedArchitecture = 0>
class WarpScan : public __logical_warp<_Threads> {
  using _Warp = __logical_warp<_Threads>;

 public:
  __CW_MEMBER explicit WarpScan(typename _Warp::TempStorage&) {}

  __CW_DEVICE _Tp Broadcast(_Tp __value, unsigned __source) {
    return __shfl_sync(_Warp::__lanes(), __value, __source, _Warp::__width);
  }

  template <class _Op>
  __CW_DEVICE void InclusiveScan(_Tp __value, _Tp& __inclusive, _Op __combine) {
#pragma unroll
    for (int __delta = 1; __delta < _Threads; __delta *= 2) {
      const _Tp __earlier = __shfl_up_sync(_Warp::__lanes(), __value, __delta, _Warp::__width);
      if (_Warp::__rank() >= __delta) __value = __combine(__earlier, __value);
    }
    __inclusive = __value;
  }

  /// Without an initial value, the first lane's `__exclusive` means nothing.
  template <class _Op>
  __CW_DEVICE void Scan(_Tp __value, _Tp& __inclusive, _Tp& __exclusive, _Op __combine) {
    InclusiveScan(__value, __inclusive, __combine);
    __exclusive = __shfl_up_sync(_Warp::__lanes(), __inclusive, 1, _Warp::__width);
  }
  template <class _Op>
  __CW_DEVICE void Scan(_Tp __value, _Tp& __inclusive, _Tp& __exclusive, _Tp __initial,
                        _Op __combine) {
    Scan(__value, __inclusive, __exclusive, __combine);
    __inclusive = __combine(__initial, __inclusive);
    __exclusive = _Warp::__rank() == 0 ? __initial : _Tp(__combine(__initial, __exclusive));
  }

  template <class _Op>
  __CW_DEVICE void InclusiveScan(_Tp __value, _Tp& __inclusive, _Op __combine, _Tp& __total) {
    InclusiveScan(__value, __inclusive, __combine);
    __total = Broadcast(__inclusive, _Threads - 1);
  }
  template <class _Op>
  __CW_DEVICE void ExclusiveScan(_Tp __value, _Tp& __exclusive, _Op __combine) {
    Scan(__value, __value, __exclusive, __combine);
  }
  template <class _Op, class = ::std::invoke_result_t<_Op, _Tp, _Tp>>
  __CW_DEVICE void ExclusiveScan(_Tp __value, _Tp& __exclusive, _Op __combine, _Tp& __total) {
    Scan(__value, __value, __exclusive, __combine);
    __total = Broadcast(__value, _Threads - 1);
  }
  template <class _Op, class = ::std::invoke_result_t<_Op, _Tp, _Tp>>
  __CW_DEVICE void ExclusiveScan(_Tp __value, _Tp& __exclusive, _Tp __initial, _Op __combine) {
    Scan(__value, __value, __exclusive, __initial, __combine);
  }
  template <class _Op>
  __CW_DEVICE void ExclusiveScan(_Tp __value, _Tp& __exclusive, _Tp __initial, _Op __combine,
                                 _Tp& __total) {
    ExclusiveScan(__value, __exclusive, __combine, __total);
    __exclusive = _Warp::__rank() == 0 ? __initial : _Tp(__combine(__initial, __exclusive));
  }

  template <class... _Total>
  __CW_DEVICE void InclusiveSum(_Tp __value, _Tp& __inclusive, _Total&... __total) {
    InclusiveScan(__value, __inclusive, Sum(), __total...);
  }
  template <class... _Total>
  __CW_DEVICE void ExclusiveSum(_Tp __value, _Tp& __exclusive, _Total&... __total) {
    ExclusiveScan(__value, __exclusive, _Tp{}, Sum(), __total...);
  }
};

}  // namespace cub
