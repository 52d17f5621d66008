// cub::BlockReduce and BlockScan. The choice of algorithm is ignored.
#pragma once

#include <crosswarp/cub/items.h>
#include <crosswarp/cub/warp.h>

namespace cub {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

/// A value for each warp of a block, in the caller's shared memory or else in its own.
template <class _Tp, int _Threads>
class __warp_totals {
 public:
  static constexpr int __warps = (_Threads + 31) / 32;

  struct TempStorage {
    Uninitialized<_Tp> __totals[__warps], __prefix;
  };

  __CW_DEVICE_MEMBER __warp_totals() : __storage(__own_storage()) {}
  __CW_MEMBER explicit __warp_totals(TempStorage& __storage) : __storage(__storage) {}

 protected:
  TempStorage& __storage;

 private:
  __CW_DEVICE TempStorage& __own_storage() {
    __shared__ TempStorage __own;
    return __own;
  }
};

template <class _Tp, int _SizeX, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS,
          int _SizeY = 1, int _SizeZ = 1, int _UnusedArchitecture = 0>
class BlockReduce : public __warp_totals<_Tp, _SizeX * _SizeY * _SizeZ> {
  static constexpr int __threads = _SizeX * _SizeY * _SizeZ;
  using _Base = __warp_totals<_Tp, __threads>;

 public:
  using _Base::_Base;

  /// The first thread gets the result of the first `__valid` threads.
  template <class _Op>
  __CW_DEVICE_MEMBER _Tp Reduce(_Tp __value, _Op __combine, int __valid = __threads) {
    const int __rank = __cw::rank_in_block(), __warp = __rank / 32;
    __valid = min(__valid, __threads);
    __value = WarpReduce<_Tp>::Reduce(__value, __combine, __valid - 32 * __warp);
    if (__rank % 32 == 0) this->__storage.__totals[__warp].Alias() = __value;
    __syncthreads();
    if (__rank == 0) {
#pragma unroll
      for (int __i = 1; __i < _Base::__warps; ++__i) {
        if (32 * __i < __valid) __value = __combine(__value, this->__storage.__totals[__i].Alias());
      }
    }
    return __value;
  }
  template <int _Count, class _Op>
  __CW_DEVICE_MEMBER _Tp Reduce(const _Tp (&__items)[_Count], _Op __combine) {
    return Reduce(__reduce_items(__items, __combine), __combine);
  }
  __CW_DEVICE_MEMBER _Tp Sum(_Tp __value, int __valid = __threads) {
    return Reduce(__value, cub::Sum(), __valid);
  }
  template <int _Count>
  __CW_DEVICE_MEMBER _Tp Sum(const _Tp (&__items)[_Count]) {
    return Reduce(__items, cub::Sum());
  }
};

/// Each scan takes one item or an array of them, and may end with either a place for the block's
/// total, or a function that the first warp calls with that total to get a prefix.
template <class _Tp, int _SizeX, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int _SizeY = 1,
          int _SizeZ = 1, int _UnusedArchitecture = 0>
class BlockScan : public __warp_totals<_Tp, _SizeX * _SizeY * _SizeZ> {
  static constexpr int __threads = _SizeX * _SizeY * _SizeZ;
  using _Base = __warp_totals<_Tp, __threads>;
  template <class _Op>
  using _IfOperator = ::std::invoke_result_t<_Op, _Tp, _Tp>;

 public:
  using _Base::_Base;

  template <class _In, class _Out, class _Op, class... _Last, class = _IfOperator<_Op>>
  __CW_DEVICE_MEMBER void InclusiveScan(const _In& __in, _Out& __out, _Op __combine,
                                        _Last&... __last) {
    __scan<true>(__in, __out, {}, __combine, __last...);
  }
  template <class _In, class _Out, class _Op, class... _Last, class = _IfOperator<_Op>>
  __CW_DEVICE_MEMBER void InclusiveScan(const _In& __in, _Out& __out, _Tp __initial, _Op __combine,
                                        _Last&... __last) {
    __scan<true>(__in, __out, {true, __initial}, __combine, __last...);
  }
  template <class _In, class _Out, class _Op, class... _Last, class = _IfOperator<_Op>>
  __CW_DEVICE_MEMBER void ExclusiveScan(const _In& __in, _Out& __out, _Op __combine,
                                        _Last&... __last) {
    __scan<false>(__in, __out, {}, __combine, __last...);
  }
  template <class _In, class _Out, class _Op, class... _Last, class = _IfOperator<_Op>>
  __CW_DEVICE_MEMBER void ExclusiveScan(const _In& __in, _Out& __out, _Tp __initial, _Op __combine,
                                        _Last&... __last) {
    __scan<false>(__in, __out, {true, __initial}, __combine, __last...);
  }
  template <class _In, class _Out, class... _Last>
  __CW_DEVICE_MEMBER void InclusiveSum(const _In& __in, _Out& __out, _Last&... __last) {
    InclusiveScan(__in, __out, Sum(), __last...);
  }
  template <class _In, class _Out, class... _Last>
  __CW_DEVICE_MEMBER void ExclusiveSum(const _In& __in, _Out& __out, _Last&... __last) {
    ExclusiveScan(__in, __out, _Tp{}, Sum(), __last...);
  }

 private:
  /// The combination of some items, of which there may be none, since no identity is known.
  struct _Prefix {
    bool __present;
    _Tp __value;

    template <class _Op>
    __CW_DEVICE_MEMBER void __append(const _Tp& __item, _Op __combine) {
      __value = __present ? _Tp(__combine(__value, __item)) : __item;
      __present = true;
    }
  };

  template <bool _Inclusive, class _In, class _Op, class... _Last>
  __CW_DEVICE_MEMBER void __scan(const _In& __in, _Tp& __out, _Prefix __prefix, _Op __combine,
                                 _Last&... __last) {
    _Tp __item[1] = {_Tp(__in)};
    __scan<_Inclusive>(__item, __item, __prefix, __combine, __last...);
    __out = __item[0];
  }

  template <bool _Inclusive, int _Count, class _Op, class... _Last>
  __CW_DEVICE_MEMBER void __scan(const _Tp (&__in)[_Count], _Tp (&__out)[_Count], _Prefix __prefix,
                                 _Op __combine, _Last&... __last) {
    const int __rank = __cw::rank_in_block(), __warp = __rank / 32;
    _Tp __inclusive, __in_warp;
    WarpScan<_Tp>::Scan(__reduce_items(__in, __combine), __inclusive, __in_warp, __combine);
    if (__rank % 32 == 31 || __rank == __threads - 1)
      this->__storage.__totals[__warp].Alias() = __inclusive;
    __syncthreads();

    _Prefix __total{}, __earlier_warps{};
#pragma unroll
    for (int __i = 0; __i < _Base::__warps; ++__i) {
      if (__i == __warp) __earlier_warps = __total;
      __total.__append(this->__storage.__totals[__i].Alias(), __combine);
    }
    (__deliver(__total.__value, __prefix, __last), ...);
    if (__warp > 0) __prefix.__append(__earlier_warps.__value, __combine);
    if (__rank % 32 > 0) __prefix.__append(__in_warp, __combine);

#pragma unroll
    for (int __i = 0; __i < _Count; ++__i) {
      const _Tp __before = __prefix.__value;
      __prefix.__append(__in[__i], __combine);
      __out[__i] = _Inclusive ? __prefix.__value : __before;
    }
  }

  __CW_DEVICE_MEMBER void __deliver(const _Tp& __total, _Prefix&, _Tp& __place) {
    __place = __total;
  }
  template <class _Callback>
  __CW_DEVICE_MEMBER void __deliver(const _Tp& __total, _Prefix& __prefix, _Callback& __callback) {
    if (__cw::rank_in_block() < 32) {
      const _Tp __value = __callback(__total);
      if (__cw::rank_in_block() == 0) this->__storage.__prefix.Alias() = __value;
    }
    __syncthreads();
    __prefix = {true, this->__storage.__prefix.Alias()};
  }
};

}  // namespace cub
