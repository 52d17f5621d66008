// cooperative_groups.h: the block, the grid, tiles and coalesced groups.
#pragma once

#include <crosswarp/groups/warp_teams.h>
#include <crosswarp/std/type_traits.h>

namespace cooperative_groups {

/// A whole block, some lanes of a warp, several whole warps, or the grid. After inlining the kind
/// is a constant wherever the source's type says which it is.
class thread_group {
 public:
  enum class _Kind { block, lanes, grid, warps };

  __CW_MEMBER thread_group(_Kind __kind, unsigned long long __rank, unsigned long long __size,
                           unsigned __mask = __cw::all_lanes)
      : __kind(__kind), __mask(__mask), __rank(__rank), __size(__size) {}

  __CW_DEVICE_MEMBER void sync() const {
    if (__kind == _Kind::block) __syncthreads();
    if (__kind == _Kind::lanes) __syncwarp(__mask);
    if (__kind == _Kind::grid) __cw_unsupported("grid sync");
    if (__kind == _Kind::warps) __cw::team_barrier(__size);
  }
  __CW_MEMBER unsigned long long thread_rank() const { return __rank; }
  __CW_MEMBER unsigned long long num_threads() const { return __size; }
  __CW_MEMBER unsigned long long size() const { return __size; }

  _Kind __kind;
  unsigned __mask;
  unsigned long long __rank, __size;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __CW_DEVICE_MEMBER thread_block() : thread_group(_Kind::block, thread_rank(), size()) {}

  __CW_DEVICE void sync() { __syncthreads(); }
  __CW_DEVICE arrival_token barrier_arrive() { return {}; }
  __CW_DEVICE void barrier_wait(arrival_token&&) { sync(); }
  __CW_DEVICE unsigned thread_rank() { return __cw::rank_in_block(); }
  __CW_DEVICE unsigned num_threads() { return __cw::threads_in_block(); }
  __CW_DEVICE unsigned size() { return num_threads(); }
  __CW_DEVICE dim3 group_index() { return blockIdx; }
  __CW_DEVICE dim3 thread_index() { return threadIdx; }
  __CW_DEVICE dim3 dim_threads() { return blockDim; }
  __CW_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  struct arrival_token {};

  __CW_DEVICE_MEMBER grid_group() : thread_group(_Kind::grid, thread_rank(), size()) {}

  __CW_DEVICE bool is_valid() { return false; }
  __CW_DEVICE void sync() { __cw_unsupported("grid sync"); }
  __CW_DEVICE arrival_token barrier_arrive() { return sync(), arrival_token(); }
  __CW_DEVICE void barrier_wait(arrival_token&& = {}) { sync(); }
  __CW_DEVICE unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __CW_DEVICE unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  __CW_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  __CW_DEVICE unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  __CW_DEVICE unsigned long long size() { return num_threads(); }
  __CW_DEVICE dim3 block_index() { return blockIdx; }
  __CW_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  __CW_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  __CW_DEVICE dim3 dim_blocks() { return gridDim; }
  __CW_DEVICE dim3 group_dim() { return gridDim; }
};

// These two are declared so that only the kernels that use them are refused.
struct multi_grid_group : grid_group {
  __CW_DEVICE unsigned grid_rank() { return 0; }
  __CW_DEVICE unsigned num_grids() { return 1; }
};
struct cluster_group : grid_group {
  template <class _Tp>
  __CW_DEVICE _Tp* map_shared_rank(_Tp* __address, int) {
    return __address;
  }
  __CW_DEVICE unsigned query_shared_rank(const void*) { return 0; }
};

/// What tiles and coalesced groups share. `_Group` maps between its ranks and the warp's lanes.
template <class _Group>
class __lane_group : public thread_group {
 public:
  __CW_MEMBER __lane_group(thread_group __group, unsigned __meta_rank, unsigned __meta_size)
      : thread_group(__group), __meta_rank(__meta_rank), __meta_size(__meta_size) {}

  __CW_MEMBER unsigned thread_rank() const { return __rank; }
  __CW_MEMBER unsigned meta_group_rank() const { return __meta_rank; }
  __CW_MEMBER unsigned meta_group_size() const { return __meta_size; }

  template <class _Tp>
  __CW_DEVICE_MEMBER _Tp shfl(_Tp __value, unsigned __source) const {
    return __cw::shuffle(__lanes(), __value, __self().__lane_of(__source));
  }
  template <class _Tp>
  __CW_DEVICE_MEMBER _Tp shfl_up(_Tp __value, unsigned __delta) const {
    return shfl(__value, thread_rank() >= __delta ? thread_rank() - __delta : thread_rank());
  }
  template <class _Tp>
  __CW_DEVICE_MEMBER _Tp shfl_down(_Tp __value, unsigned __delta) const {
    const unsigned __ahead = __self().size() - thread_rank();
    return shfl(__value, __delta < __ahead ? thread_rank() + __delta : thread_rank());
  }

  __CW_DEVICE_MEMBER int any(int __predicate) const { return __any_sync(__lanes(), __predicate); }
  __CW_DEVICE_MEMBER int all(int __predicate) const { return __all_sync(__lanes(), __predicate); }
  __CW_DEVICE_MEMBER unsigned ballot(int __predicate) const {
    return __self().__ranks_of(__ballot_sync(__lanes(), __predicate));
  }
  template <class _Tp>
  __CW_DEVICE_MEMBER unsigned match_any(_Tp __value) const {
    return __self().__ranks_of(__match_any_sync(__lanes(), __value));
  }
  template <class _Tp>
  __CW_DEVICE_MEMBER unsigned match_all(_Tp __value, int& __all_equal) const {
    return __self().__ranks_of(__match_all_sync(__lanes(), __value, &__all_equal));
  }

  __CW_DEVICE_MEMBER unsigned __lanes() const {
    if (__kind == _Kind::warps) __cw_unsupported("this collective on a tile of several warps");
    return __mask;
  }

 private:
  __CW_MEMBER const _Group& __self() const { return static_cast<const _Group&>(*this); }

  unsigned __meta_rank, __meta_size;
};

class coalesced_group : public __lane_group<coalesced_group> {
 public:
  __CW_DEVICE_MEMBER explicit coalesced_group(unsigned __lanes, unsigned __meta_rank = 0,
                                              unsigned __meta_size = 1)
      : __lane_group(thread_group(_Kind::lanes, __popc(__lanes & __cw::lanes_below()),
                                  __popc(__lanes), __lanes),
                     __meta_rank, __meta_size) {}

  __CW_MEMBER unsigned num_threads() const { return __size; }
  __CW_MEMBER unsigned size() const { return __size; }

  __CW_DEVICE_MEMBER unsigned __lane_of(unsigned __wanted) const {
    __wanted %= size();
    unsigned __lane = 0;
#pragma unroll
    for (unsigned __step = 16; __step > 0; __step /= 2) {
      if (__popc(__mask & ((1u << (__lane + __step)) - 1)) <= __wanted) __lane += __step;
    }
    return __lane;
  }
  __CW_DEVICE_MEMBER unsigned __ranks_of(unsigned __set) const {
    unsigned __ranks = 0;
    for (; __set != 0; __set &= __set - 1) __ranks |= 1u << __popc(__mask & ((__set & -__set) - 1));
    return __ranks;
  }
};

template <unsigned _Size, class _Parent = void>
class thread_block_tile;

template <unsigned _Size>
class thread_block_tile<_Size, void> : public __lane_group<thread_block_tile<_Size>> {
  static_assert(_Size > 0 && (_Size & (_Size - 1)) == 0, "a tile's size is a power of two");

  __CW_DEVICE unsigned __first_lane() { return __cw_lane_index() & ~(_Size - 1); }
  __CW_DEVICE thread_group __members() {
    using _Kind = thread_group::_Kind;
    if constexpr (_Size > 32) {
      return {_Kind::warps, thread_block::thread_rank() % _Size, _Size};
    } else {
      const unsigned __lanes = _Size == 32 ? ~0u : ~0u >> (32 - _Size) << __first_lane();
      return {_Kind::lanes, __cw_lane_index() % _Size, _Size, __lanes};
    }
  }

 public:
  __CW_DEVICE_MEMBER explicit thread_block_tile(const thread_group& __parent, int)
      : __lane_group<thread_block_tile>(__members(), unsigned(__parent.__rank) / _Size,
                                        (unsigned(__parent.__size) + _Size - 1) / _Size) {
    if constexpr (_Size > 32) __cw::form_teams(__parent, _Size);
  }

  __CW_COMMON constexpr unsigned num_threads() { return _Size; }
  __CW_COMMON constexpr unsigned size() { return _Size; }

  /// In a tile of several warps, all threads name the same source.
  template <class _Tp>
  __CW_DEVICE_MEMBER _Tp shfl(_Tp __value, unsigned __source) const {
    if constexpr (_Size > 32) {
      return __cw::team_fold<_Size>(__shfl_sync(__cw::all_lanes, __value, __source),
                                    __source % _Size / 32, 1, [](_Tp __a, _Tp) { return __a; });
    } else {
      return __lane_group<thread_block_tile>::shfl(__value, __source);
    }
  }
  __CW_DEVICE_MEMBER int any(int __predicate) const {
    const int __in_warp = __any_sync(this->__mask, __predicate);
    if constexpr (_Size <= 32) {
      return __in_warp;
    } else {
      return __cw::team_fold<_Size>(__in_warp, 0, _Size / 32,
                                    [](int __a, int __b) { return __a | __b; });
    }
  }
  __CW_DEVICE_MEMBER int all(int __predicate) const { return !any(!__predicate); }

  template <class _Tp>
  __CW_DEVICE_MEMBER _Tp shfl_xor(_Tp __value, unsigned __bits) const {
    return __shfl_xor_sync(this->__lanes(), __value, __bits, _Size);
  }

  __CW_DEVICE unsigned __lane_of(unsigned __wanted) { return __cw::source_at(__wanted, _Size); }
  __CW_DEVICE unsigned __ranks_of(unsigned __set) { return __set >> __first_lane(); }
};

template <unsigned _Size, class _Parent>
class thread_block_tile : public thread_block_tile<_Size> {
 public:
  using thread_block_tile<_Size>::thread_block_tile;
};

template <unsigned _MaxBlockSize = 1024>
struct block_tile_memory {};

__CW_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _MaxBlockSize>
__CW_DEVICE thread_block this_thread_block(block_tile_memory<_MaxBlockSize>&) {
  return {};
}
__CW_DEVICE grid_group this_grid() { return {}; }
__CW_DEVICE multi_grid_group this_multi_grid() {
  __cw_unsupported("a multi-grid group");
  return {};
}
__CW_DEVICE cluster_group this_cluster() {
  __cw_unsupported("a thread block cluster");
  return {};
}
__CW_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned _Size, class _Parent>
__CW_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent& __parent) {
  return thread_block_tile<_Size, _Parent>(__parent, 0);
}
__CW_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(thread_block()); }

/// `__size` is a power of two, up to 32.
__CW_DEVICE coalesced_group tiled_partition(const thread_group& __parent, unsigned __size) {
  const unsigned __rank = __parent.__rank, __total = __parent.__size;
  const coalesced_group __warp(__parent.__mask);
  const unsigned __first = __warp.thread_rank() & ~(__size - 1);
  const unsigned __last = __first + min(__size, __total - (__rank & ~(__size - 1))) - 1;
  const unsigned __span = ~0u << __warp.__lane_of(__first) & ~(~1u << __warp.__lane_of(__last));
  return coalesced_group(__parent.__mask & __span, __rank / __size,
                         (__total + __size - 1) / __size);
}

template <class _Group>
__CW_DEVICE coalesced_group binary_partition(const __lane_group<_Group>& __parent, bool __side) {
  const unsigned __yes = __ballot_sync(__parent.__lanes(), __side);
  const unsigned __no = __ballot_sync(__parent.__lanes(), !__side);
  const bool __split = __yes != 0 && __no != 0;
  return coalesced_group(__side ? __yes : __no, __split && __side, 1 + __split);
}

template <class _Group, class _Label>
__CW_DEVICE coalesced_group labeled_partition(const __lane_group<_Group>& __parent,
                                              _Label __label) {
  const unsigned __peers = __match_any_sync(__parent.__lanes(), __label);
  const unsigned __leader = __cw::lowest_lane(__peers);
  const unsigned __leaders = __ballot_sync(__parent.__lanes(), __leader == __cw_lane_index());
  return coalesced_group(__peers, __popc(__leaders & ((1u << __leader) - 1)), __popc(__leaders));
}

template <class _Group>
__CW_DEVICE void sync(const _Group& __group) {
  __group.sync();
}
template <class _Group>
__CW_DEVICE void synchronize(const _Group& __group) {
  __group.sync();
}
template <class _Group>
__CW_DEVICE auto thread_rank(const _Group& __group) {
  return __group.thread_rank();
}
template <class _Group>
__CW_DEVICE auto group_size(const _Group& __group) {
  return __group.size();
}

template <class _Group, class _Function, class... _Arguments>
__CW_DEVICE void invoke_one(const _Group& __group, _Function&& __function,
                            _Arguments&&... __arguments) {
  if (__group.thread_rank() == 0) __function(static_cast<_Arguments&&>(__arguments)...);
}
template <class _Group, class _Function, class... _Arguments>
__CW_DEVICE auto invoke_one_broadcast(const _Group& __group, _Function&& __function,
                                      _Arguments&&... __arguments) {
  ::std::decay_t<decltype(__function(static_cast<_Arguments&&>(__arguments)...))> __result{};
  if (__group.thread_rank() == 0) __result = __function(static_cast<_Arguments&&>(__arguments)...);
  return __group.shfl(__result, 0);
}

// CUDA 11 kept the tiles of several warps here.
namespace experimental {
template <unsigned _ValueBytes = 8, unsigned _MaxBlockSize = 1024>
struct block_tile_memory : cooperative_groups::block_tile_memory<_MaxBlockSize> {};
using cooperative_groups::this_thread_block, cooperative_groups::tiled_partition;
}  // namespace experimental

}  // namespace cooperative_groups
