// The reductions, scans and copies of cooperative groups.
#pragma once

#include <crosswarp/groups/groups.h>
#include <crosswarp/std/atomic.h>

namespace cooperative_groups {

#define __CW_OPERATION(name, value)                                      \
  template <class _Tp>                                                   \
  struct name {                                                          \
    __CW_MEMBER _Tp operator()(_Tp __a, _Tp __b) const { return value; } \
  };
__CW_OPERATION(plus, __a + __b)
__CW_OPERATION(less, __b < __a ? __b : __a)
__CW_OPERATION(greater, __a < __b ? __b : __a)
__CW_OPERATION(bit_and, __a& __b)
__CW_OPERATION(bit_or, __a | __b)
__CW_OPERATION(bit_xor, __a ^ __b)
#undef __CW_OPERATION

template <unsigned _Size, class _Tp, class _Op>
__CW_DEVICE auto reduce(const thread_block_tile<_Size>& __tile, _Tp __value, _Op __combine) {
  decltype(__combine(__value, __value)) __result = __value;
#pragma unroll
  for (unsigned __bit = (_Size < 32 ? _Size : 32) / 2; __bit > 0; __bit /= 2)
    __result = __combine(__result, __shfl_xor_sync(__tile.__mask, __result, __bit));
  if constexpr (_Size > 32) __result = __cw::team_fold<_Size>(__result, 0, _Size / 32, __combine);
  return __result;
}

template <class _Tp, class _Op>
__CW_DEVICE auto reduce(const coalesced_group& __group, _Tp __value, _Op __combine) {
  return __cw::reduce_lanes<decltype(__combine(__value, __value))>(__group.__lanes(), __value,
                                                                   __combine);
}

template <class _Group, class _Tp, class _Op = plus<_Tp>>
__CW_DEVICE auto inclusive_scan(const _Group& __group, _Tp __value, _Op __combine = {}) {
  decltype(__combine(__value, __value)) __result = __value;
#pragma unroll
  for (unsigned __delta = 1; __delta < 32; __delta *= 2) {
    // A coalesced group's size differs between warps, and a fixed trip count is cheaper.
    if (!__is_same(_Group, coalesced_group) && __delta >= __group.size()) break;
    const auto __earlier = __group.shfl_up(__result, __delta);
    if (__group.thread_rank() >= __delta) __result = __combine(__earlier, __result);
  }
  return __result;
}

/// The first thread gets a value-initialised result, whatever the operation.
template <class _Group, class _Tp, class _Op = plus<_Tp>>
__CW_DEVICE auto exclusive_scan(const _Group& __group, _Tp __value, _Op __combine = {}) {
  auto __result = __group.shfl_up(inclusive_scan(__group, __value, __combine), 1);
  return __group.thread_rank() == 0 ? decltype(__result){} : __result;
}

template <unsigned _Size, class _Parent, class _Tp, class _Op = plus<_Tp>>
  requires(_Size > 32)
__CW_DEVICE auto inclusive_scan(const thread_block_tile<_Size, _Parent>& __tile, _Tp __value,
                                _Op __combine = {}) {
  const auto __in_warp = inclusive_scan(tiled_partition<32>(__tile), __value, __combine);
  const unsigned __warp = __tile.thread_rank() / 32;
  const auto __before = __cw::team_fold<_Size>(__in_warp, 0, __warp, __combine);
  return __warp == 0 ? __in_warp : __combine(__before, __in_warp);
}
template <unsigned _Size, class _Parent, class _Tp, class _Op = plus<_Tp>>
  requires(_Size > 32)
__CW_DEVICE auto exclusive_scan(const thread_block_tile<_Size, _Parent>& __tile, _Tp __value,
                                _Op __combine = {}) {
  const auto __in_warp = inclusive_scan(tiled_partition<32>(__tile), __value, __combine);
  const auto __earlier = __shfl_up_sync(__cw::all_lanes, __in_warp, 1);
  const unsigned __rank = __tile.thread_rank();
  const auto __before = __cw::team_fold<_Size>(__in_warp, 0, __rank / 32, __combine);
  if (__rank < 32) return __rank == 0 ? decltype(__before){} : __earlier;
  return __rank % 32 == 0 ? __before : __combine(__before, __earlier);
}

/// One thread stores the reduction, through a pointer or into an atomic.
template <class _Group, class _Target, class _Tp, class _Op>
__CW_DEVICE void reduce_store_async(const _Group& __group, _Target&& __target, _Tp __value,
                                    _Op __combine) {
  const auto __result = reduce(__group, __value, __combine);
  if (__group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__remove_cvref(_Target))) {
    *__target = __result;
  } else {
    __target.store(__result);
  }
}

/// Combines a value into an atomic, and returns what that held.
template <class _Target, class _Tp, class _Op>
__CW_DEVICE _Tp __update(_Target& __target, _Tp __value, _Op __combine) {
  constexpr auto __relaxed = cuda::memory_order_relaxed;
  if constexpr (__is_same(_Op, plus<_Tp>)) {
    return __target.fetch_add(__value, __relaxed);
  } else {
    _Tp __seen = __target.load(__relaxed);
    while (!__target.compare_exchange_weak(__seen, __combine(__seen, __value), __relaxed)) continue;
    return __seen;
  }
}
template <class _Group, class _Target, class _Tp, class _Op>
__CW_DEVICE void reduce_update_async(const _Group& __group, _Target&& __target, _Tp __value,
                                     _Op __combine) {
  const auto __result = reduce(__group, __value, __combine);
  if (__group.thread_rank() == 0) __update(__target, __result, __combine);
}

/// These scans start from what an atomic holds, and leave their total in it.
template <class _Group, class _Target, class _Tp, class _Op = plus<_Tp>>
__CW_DEVICE _Tp inclusive_scan_update(const _Group& __group, _Target&& __target, _Tp __value,
                                      _Op __combine = {}) {
  const unsigned __last = __group.size() - 1;
  _Tp __start = __value = inclusive_scan(__group, __value, __combine);
  if (__group.thread_rank() == __last) __start = __update(__target, __value, __combine);
  return __combine(__group.shfl(__start, __last), __value);
}
template <class _Group, class _Target, class _Tp, class _Op = plus<_Tp>>
__CW_DEVICE _Tp exclusive_scan_update(const _Group& __group, _Target&& __target, _Tp __value,
                                      _Op __combine = {}) {
  const unsigned __rank = __group.thread_rank(), __last = __group.size() - 1;
  const _Tp __before = exclusive_scan(__group, __value, __combine);
  if (__rank == __last)
    __value = __update(__target, __rank == 0 ? __value : __combine(__before, __value), __combine);
  const _Tp __start = __group.shfl(__value, __last);
  return __rank == 0 ? __start : __combine(__start, __before);
}

/// Copies at once; `wait` is then only the group's barrier.
template <class _Group, class _To, class _From>
__CW_DEVICE void memcpy_async(const _Group& __group, _To* __to, const _From* __from,
                              size_t __bytes) {
  using _ToByte = ::std::conditional_t<__is_void(_To), char, _To>;
  using _FromByte = ::std::conditional_t<__is_void(_From), char, _From>;
  constexpr size_t __alignment =
      alignof(_ToByte) < alignof(_FromByte) ? alignof(_ToByte) : alignof(_FromByte);
  using _Unit [[gnu::may_alias]] = typename __cw::Unit<__alignment>::type;
  const size_t __units = __bytes / sizeof(_Unit), __rank = __group.thread_rank();
  for (size_t __i = __rank; __i < __units; __i += __group.size())
    reinterpret_cast<_Unit*>(__to)[__i] = reinterpret_cast<const _Unit*>(__from)[__i];
  for (size_t __i = __units * sizeof(_Unit) + __rank; __i < __bytes; __i += __group.size())
    reinterpret_cast<char*>(__to)[__i] = reinterpret_cast<const char*>(__from)[__i];
}
template <class _Group, class _Tp>
__CW_DEVICE void memcpy_async(const _Group& __group, _Tp* __to, size_t __room, const _Tp* __from,
                              size_t __count) {
  memcpy_async(__group, __to, __from, min(__room, __count) * sizeof(_Tp));
}
template <class _Group>
__CW_DEVICE void wait(const _Group& __group) {
  __group.sync();
}
template <unsigned _Stages, class _Group>
__CW_DEVICE void wait_prior(const _Group& __group) {
  __group.sync();
}

}  // namespace cooperative_groups
