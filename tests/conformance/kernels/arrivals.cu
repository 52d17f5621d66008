// libcu++'s barriers and pipelines, at which only some of a block's threads wait for each other.
//
// Block: rounds 96
// Block: roles 96
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

struct Tally {
  int* cells;
  __device__ void operator()() const { cells[1] = cells[0]; }
};

// A thread adds its value in each of 1 + t % 4 rounds, and keeps the last total that it saw.
__global__ void rounds(const int* values, int* seen) {
  __shared__ int copied[96], cells[2];
  __shared__ cuda::barrier<cuda::thread_scope_block, Tally> barrier;
  const auto block = cg::this_thread_block();
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, block.size(), Tally{cells}), cells[0] = 0;
  block.sync();
  cuda::memcpy_async(block, copied, values, sizeof copied, barrier);
  barrier.arrive_and_wait();
  for (int round = 0; round <= t % 4; ++round) {
    atomicAdd(&cells[0], copied[95 - t]);
    barrier.wait(barrier.arrive());
    seen[t] = cells[1];
  }
  barrier.arrive_and_drop();
}

// The first warp feeds five batches through two stages. The others sum them, and scan their sums.
__global__ void roles(const int* values, int* scanned) {
  __shared__ int stages[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  const int t = threadIdx.x;
  auto pipeline = cuda::make_pipeline(
      block, &state, t < 32 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  int sum = 0;
  for (int batch = 0; batch < 5; ++batch) {
    if (t < 32) {
      pipeline.producer_acquire();
      cuda::memcpy_async(warp, stages[batch % 2], values + 64 * batch, sizeof stages[0], pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      sum += stages[batch % 2][t - 32];
      pipeline.consumer_release();
    }
  }
  cuda::atomic_ref<int, cuda::thread_scope_block> total(scanned[96 + t / 32]);
  cg::inclusive_scan_update(warp, total, 1);
  total.wait(0);
  scanned[t] = cg::exclusive_scan_update(warp, total, sum);
}
