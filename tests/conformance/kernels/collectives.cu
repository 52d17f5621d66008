// Warp operations under partial masks, cooperative groups and CUB, in a block of two dimensions
// whose last warp is half full.
//
// Block: warps 20,4
// Block: groups 20,4
// Block: cub_blocks 20,4
// Block: wide_tiles 256
// Refused: grid_sync
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/cub.cuh>

#include "collective_rows.cuh"

namespace cg = cooperative_groups;

#define ROW(value, reference) rows[t] = value, rows += collective_threads;

__device__ int thread_rank() { return threadIdx.y * blockDim.x + threadIdx.x; }

__global__ void warps(const int* values, int* rows) {
  const int t = thread_rank(), v = values[t];
  const unsigned present = t < 64 ? 0xffffffff : 0xffff, odd = __ballot_sync(present, v & 1);
  const unsigned side = v & 1 ? odd : present & ~odd;
  int flag;
  WARP_COLLECTIVES(ROW)
}

__device__ int sum_through_memory(cg::thread_group group, int v) {
  __shared__ int cells[collective_threads];
  int* own = cells + thread_rank() - group.thread_rank();
  own[group.thread_rank()] = v;
  group.sync();
  int sum = 0;
  for (int k = 0; k < group.size(); ++k) sum += own[k];
  __syncthreads();
  return sum;
}

__global__ void groups(const int* values, int* rows) {
  __shared__ int copied[collective_threads];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, copied, values, sizeof copied);
  cg::wait(block);
  const int t = thread_rank(), v = copied[t];
  const cg::thread_block_tile<16> sixteen = cg::tiled_partition<16>(block);
  const auto four = cg::tiled_partition<4>(sixteen);
  const auto eight = cg::tiled_partition(block, 8);
  const auto alike = cg::binary_partition(cg::coalesced_threads(), v & 1);
  GROUP_COLLECTIVES(ROW)
}

template <typename T>
using BlockReduce = cub::BlockReduce<T, 20, cub::BLOCK_REDUCE_RAKING, 4>;
template <typename T>
using BlockScan = cub::BlockScan<T, 20, cub::BLOCK_SCAN_WARP_SCANS, 4>;

__global__ void cub_blocks(const int* values, int* rows) {
  using Reduce = BlockReduce<int>;
  using AffineReduce = BlockReduce<Affine>;
  using PairReduce = BlockReduce<cub::KeyValuePair<int, int>>;
  using Scan = BlockScan<int>;
  using AffineScan = BlockScan<Affine>;
  using WarpReduce = cub::WarpReduce<int, 16>;
  using WarpScan = cub::WarpScan<int, 16>;
  using Load = cub::BlockLoad<int, 20, 2, cub::BLOCK_LOAD_TRANSPOSE, 4>;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
    WarpReduce::TempStorage warp_reduce;
    WarpScan::TempStorage warp_scan;
  } shared;

  const int t = thread_rank(), v = values[t];
  int items[] = {v, 1}, scanned[2], out, total;
  Affine affine;
  const auto first = [&](int period, int x) { return t % period == 0 ? x : 0; };
  auto twice_total = [](int sum) { return 2 * sum; };
#define ROW_AND_BARRIER(value, reference) ROW(value, reference) __syncthreads();
  CUB_COLLECTIVES(ROW_AND_BARRIER)
}

// Tiles of two warps take different numbers of rounds, so no barrier of the block would do.
__global__ void wide_tiles(const int* values, int* results) {
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<64>(block);
  int v = values[threadIdx.x];
  for (int round = 0; round < tile.meta_group_rank(); ++round)
    v += cg::reduce(tile, v, cg::less<int>());
  const auto whole = cg::tiled_partition<256>(block);
  reinterpret_cast<int4*>(results)[threadIdx.x] = {
      v, cg::inclusive_scan(whole, v), cg::exclusive_scan(whole, v),
      whole.shfl(v, 100) + whole.any(threadIdx.x == 200)};
}

__global__ void grid_sync() { cg::sync(cg::this_grid()); }
