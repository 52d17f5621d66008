// Teams: the tiles of several warps, which wait for each other at a counter in shared memory.
#pragma once

namespace __cw {

/// The teams of all sizes are numbered like the nodes of a binary heap.
__CW_DEVICE unsigned* team_arrivals(unsigned __size) {
  __shared__ unsigned __arrivals[32];
  return &__arrivals[(1024 + rank_in_block()) / __size];
}

/// A team that is the whole block needs no counter, and with the block's shape this is a constant.
__CW_DEVICE bool is_whole_block(unsigned __size) { return threads_in_block() <= __size; }

template <class _Group>
__CW_DEVICE void form_teams(const _Group& __parent, unsigned __size) {
  if (is_whole_block(__size) || __parent.size() == __size) return;
  // An earlier team of this size may still be at its counter.
  __parent.sync();
  if (rank_in_block() % __size == 0) *team_arrivals(__size) = 0;
  __parent.sync();
}

__CW_DEVICE void team_barrier(unsigned __size) {
  if (is_whole_block(__size)) return __syncthreads();
  __syncwarp();
  if (__cw_lane_index() == 0) {
    unsigned* const __arrivals = team_arrivals(__size);
    __threadfence_block();
    const unsigned __last = atomicAdd(__arrivals, 1) | (__size / 32 - 1);
    while (int(atomicOr(__arrivals, 0) - __last) <= 0) continue;
    __threadfence_block();
  }
  __syncwarp();
}

/// Combines, in order, the values of `__count` of the team's warps from `__first` on. Each warp
/// gives its last lane's. With no warp to take, the result means nothing.
template <unsigned _Size, class _Tp, class _Op>
__CW_DEVICE _Tp team_fold(_Tp __value, unsigned __first, unsigned __count, _Op __combine) {
  __shared__ __attribute__((aligned(alignof(_Tp)))) char __bytes[32 * sizeof(_Tp)];
  _Tp* const __team = reinterpret_cast<_Tp*>(__bytes) + rank_in_block() / _Size * (_Size / 32);
  if (__cw_lane_index() == 31) __team[rank_in_block() % _Size / 32] = __value;
  team_barrier(_Size);
  __value = __team[__first];
  for (unsigned __i = 1; __i < __count; ++__i) __value = __combine(__value, __team[__first + __i]);
  team_barrier(_Size);
  return __value;
}

}  // namespace __cw
