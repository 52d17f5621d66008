// clang-format off
// Kernels with bugs. "Finds:" gives the start of what the checker must say of the next line, and it
// may say nothing of any other. Each runs as 2 blocks of 64 threads with 256 bytes of dynamic shared
// memory. `in` holds 0 to 127, `out` has room for as many and is unwritten, and `cells` has 4 zeros.

#include <cuda/atomic>

#define KERNEL(name) __global__ void name(int* out, const int* in, int* cells, int n)
#define T (int(threadIdx.x))
#define I (int(blockIdx.x * blockDim.x + threadIdx.x))

KERNEL(writes_past_the_end) {
  // Finds: out of bounds: thread 63 of block 1 writes out[128], but out has 128 elements
  out[I + 1] = 1;
}

KERNEL(reads_before_the_start) {
  // Finds: out of bounds: thread 0 of block 0 reads in[-1]
  out[I] = in[I - 1];
}

KERNEL(reaches_another_buffer) {
  // Finds: out of bounds
  out[I] = in[I + (cells - in)];
}

KERNEL(wide_read_hangs_over) {
  // Finds: out of bounds: thread 32 of block 0 reads in[
  const int4 four = reinterpret_cast<const int4*>(in)[T];
  out[I] = four.x + four.w;
}

KERNEL(atomic_past_the_end) {
  // Finds: out of bounds: thread 4 of block 0 updates cells[4], but cells has 4 elements (and 23 like it)
  atomicAdd(&cells[T % 5], 1);
}

KERNEL(shared_past_the_end) {
  __shared__ int tile[8][8], next[64];
  next[T] = 0;
  // Finds: out of bounds: thread 56 of block 0 writes tile[8][0]
  tile[T / 8 + 1][T % 8] = next[T];
}

KERNEL(dynamic_shared_too_small) {
  extern __shared__ double wide[];
  // Finds: out of bounds: thread 32 of block 0 writes wide[32], but wide has 32 elements
  wide[T] = T;
}

KERNEL(private_past_the_end) {
  int own[4] = {};
  // Finds: out of bounds: thread 0 of block 0 writes own[4]
  for (int i = 0; i <= 4; ++i) own[i] = in[i];
  out[I] = own[T % 4];
}

KERNEL(private_constant_index) {
  int own[3] = {1, 2, n};
  int* const last = own + 2;
  // Finds: out of bounds: thread 0 of block 0 reads own[3]
  out[I] = last[1];
}

__constant__ int weights[5] = {1, 2, 3, 4, 5};
KERNEL(variable_past_the_end) {
  // Finds: out of bounds: thread 5 of block 0 reads weights[5]
  out[I] = weights[T % 6];
}

__device__ int neighbour(const int* values, int index) {
  // Finds: out of bounds: thread 63 of block 1 reads in[128]
  return values[index + 1];
}
KERNEL(callee_past_the_end) { out[I] = neighbour(in, I); }

KERNEL(chosen_pointer_past_the_end) {
  const int* const source = T % 2 ? in : cells;
  // Finds: out of bounds: thread 4 of block 0 reads cells[4]
  out[I] = source[T];
}

KERNEL(wild_pointer) {
  // Finds: out of bounds: thread 0 of block 0 reads the address 0x200, which is in no buffer
  out[I] = *reinterpret_cast<int*>(4ull * n);
}

KERNEL(endless_search) {
  int i = 0;
  // Finds: out of bounds
  // Finds: the launch was stopped
  while (in[i] != -1) ++i;
  out[I] = i;
}

KERNEL(misaligned_vector) {
  // Finds: misaligned access: thread 0 of block 0 reads in[1]
  const int2 two = *reinterpret_cast<const int2*>(in + 1);
  out[I] = two.x + two.y;
}

KERNEL(misaligned_shared) {
  __shared__ char bytes[600];
  // Finds: misaligned access: thread 0 of block 0 writes bytes[2]
  *reinterpret_cast<int*>(bytes + 8 * T + 2) = n;
}

KERNEL(misaligned_private) {
  alignas(8) char bytes[8] = {1, 2, 3, 4, 5, char(n)};
  // Finds: misaligned access: thread 0 of block 0 reads bytes[2]
  out[I] = *reinterpret_cast<int*>(bytes + 2);
}

KERNEL(missing_barrier) {
  __shared__ int tile[64];
  // Finds: race in shared memory, between warps: thread 32 of block 0 writes tile[32], which thread 31 of block 0 reads at planted.cu
  tile[T] = in[I];
  __syncwarp();
  // Finds: uninitialised read
  out[I] = tile[63 - T];
}

KERNEL(missing_second_barrier) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < 2; ++round) {
    tile[T] = in[I] + round;
    __syncthreads();
    // Finds: race in shared memory
    sum += tile[63 - T];
  }
  out[I] = sum;
}

KERNEL(last_warp_without_volatile) {
  __shared__ int sums[64];
  sums[T] = in[I];
  __syncthreads();
  for (int step = 32; step > 0; step /= 2) {
    // Finds: race in shared memory, inside a warp
    if (T < step) sums[T] += sums[T + step];
  }
}

KERNEL(shuffle_orders_nothing) {
  __shared__ int tile[64];
  tile[T] = T;
  const int other = __shfl_xor_sync(~0u, T, 1);
  // Finds: race in shared memory, inside a warp
  out[I] = tile[other];
}

KERNEL(half_a_warp_synchronises) {
  __shared__ int tile[64];
  tile[T] = T;
  __syncwarp(T % 32 < 16 ? 0xFFFFu : 0xFFFF0000u);
  // Finds: race in shared memory, inside a warp
  out[I] = tile[T ^ 16];
}

KERNEL(histogram_without_atomics) {
  __shared__ int bins[64];
  bins[T] = 0;
  __syncthreads();
  // Finds: race in shared memory
  ++bins[in[I] % 8];
}

KERNEL(read_beside_atomics) {
  __shared__ int total;
  if (T == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, in[I]);
  // Finds: race in shared memory, between warps: thread 63 of block 0 reads total, which
  if (T == 63) out[I] = total;
}

KERNEL(read_before_own_atomic) {
  if (I == 0) out[0] = cells[0];
  // Finds: race in global memory, inside a warp: thread 1 of block 0 updates cells[0], which thread 0 of block 0 reads
  atomicAdd(cells, 1);
}

KERNEL(read_after_own_atomic) {
  if (I == 0) atomicAdd(cells, 1);
  // Finds: race in global memory, inside a warp: thread 1 of block 0 reads cells[0], which thread 0 of block 0 updates
  out[I] = cells[0];
}

KERNEL(volatile_does_not_join_warps) {
  __shared__ volatile int sums[128];
  sums[T] = sums[T + 64] = in[I];
  __syncthreads();
  for (int step = 64; step > 0; step /= 2) {
    // Finds: race in shared memory, between warps
    if (T < step) sums[T] = sums[T] + sums[T + step];
  }
}

KERNEL(volatile_is_not_atomic) {
  volatile int* const count = cells;
  // Finds: race in global memory, between blocks
  if (T == 0) *count = *count + 1;
}

KERNEL(bytes_and_a_word) {
  __shared__ int words[64];
  if (T < 32) reinterpret_cast<char*>(words)[4 * T + 3] = 1;
  // Finds: race in shared memory, between warps
  if (T >= 32) words[T - 32] = 0;
}

KERNEL(blocks_write_one_place) {
  // Finds: race in global memory, between blocks: thread 0 of block 1 writes out[0], which thread 0 of block 0 writes
  out[T] = I;
}

KERNEL(sum_without_atomics) {
  // Finds: race in global memory, between blocks
  if (T == 0) cells[0] += in[I] + 1;
}

KERNEL(barrier_does_not_join_blocks) {
  out[I] = in[I];
  __syncthreads();
  // Finds: race in global memory, between blocks
  if (I == 64) cells[0] = out[63];
}

KERNEL(global_race_between_warps) {
  if (T == 0) out[I] = n;
  // Finds: race in global memory, between warps
  if (T == 32) out[I] = out[I - 32];
}

KERNEL(last_block_without_fence) {
  if (T != 0) return;
  out[blockIdx.x] = n;
  // Finds: race in global memory, between blocks
  if (atomicAdd(cells, 1) == 1) cells[1] = out[0] + out[1];
}

KERNEL(last_block_with_narrow_fence) {
  if (T != 0) return;
  out[blockIdx.x] = n;
  __threadfence_block();
  // Finds: race in global memory, between blocks
  if (atomicAdd(cells, 1) == 1) cells[1] = out[0] + out[1];
}

KERNEL(write_after_the_fence) {
  if (T != 0) return;
  __threadfence();
  out[blockIdx.x] = n;
  // Finds: race in global memory, between blocks
  if (atomicAdd(cells, 1) == 1) cells[1] = out[0] + out[1];
}

KERNEL(block_writes_after_its_fence) {
  __threadfence();
  out[I] = n;
  __syncthreads();
  // Finds: race in global memory, between blocks
  if (T == 0 && atomicAdd(cells, 1) == 1) cells[1] = out[7];
}

KERNEL(two_locks_for_one_sum) {
  if (T != 0) return;
  while (atomicCAS(&cells[blockIdx.x], 0, 1) != 0) continue;
  // Finds: race in global memory, between blocks
  cells[2] += n;
  __threadfence();
  atomicExch(&cells[blockIdx.x], 0);
}

KERNEL(output_never_cleared) {
  // Finds: uninitialised read: thread 0 of block 0 reads out[0], which nothing has written
  out[I] += in[I];
}

KERNEL(counter_never_cleared) {
  __shared__ int count;
  // Finds: uninitialised read: thread 0 of block 0 updates count
  atomicAdd(&count, 1);
}

KERNEL(only_the_first_block_fills) {
  __shared__ float4 tile[64];
  if (I < 100) tile[T] = make_float4(1, 2, 3, n);
  __syncthreads();
  // Finds: uninitialised read: thread 0 of block 1 reads tile[63]
  const float4 other = tile[63 - T];
  out[I] = other.x + other.w;
}

KERNEL(last_field_never_written) {
  __shared__ float4 points[64];
  points[T].x = points[T].y = points[T].z = n;
  // Finds: uninitialised read
  const float4 point = points[T];
  out[I] = point.x + point.w;
}

KERNEL(waits_for_a_later_block) {
  if (T == 0) atomicAdd(cells, 1);
  // Finds: endless wait: thread 0 of block 0 waits for a change that nothing in its block makes, and a later block
  while (T == 0 && atomicAdd(cells, 0) < 2) continue;
  __syncthreads();
}

KERNEL(barriers_for_ever) {
  // Finds: endless wait
  while (cells[0] == 0) __syncthreads();
}

KERNEL(lock_never_released) {
  // Finds: endless wait: thread 1 of block 0
  while (T < 2 && atomicCAS(cells, 0, 1) != 0) continue;
}

KERNEL(barrier_for_the_adding_threads) {
  __shared__ int sums[64];
  sums[T] = in[I];
  __syncthreads();
  for (int step = 32; step > 0; step /= 2) {
    if (T >= step) continue;
    sums[T] += sums[T + step];
    // Finds: divergent barrier: thread 0 of block 0 waits here, but thread 32 of block 0 went on to
    __syncthreads();
  }
  if (T == 0) out[blockIdx.x] = sums[0];
}

KERNEL(barriers_on_both_sides) {
  if (T < 16) {
    // Finds: divergent barrier: thread 0 of block 0 waits here, but thread 16 of block 0 waits at
    __syncthreads();
    out[I] = 1;
  } else {
    out[I] = 2;
    __syncthreads();
  }
}

KERNEL(some_go_round_a_barrier) {
  // Finds: divergent barrier: thread 0 of block 0 waits here, but thread 40 of block 0 went on to
  if (T < 40) __syncthreads();
  out[I] = n;
}

KERNEL(barrier_in_an_uneven_loop) {
  // Finds: divergent barrier
  for (int i = T; i < 100; i += 64) __syncthreads();
  out[I] = n;
}

KERNEL(mask_lacks_the_caller) {
  // Finds: wrong warp mask: thread 16 of block 0 gives the mask 0x0000ffff, which leaves out its own lane
  out[I] = __shfl_sync(0xFFFFu, T, 0);
}

KERNEL(mask_names_absent_lanes) {
  int value = T;
  // Finds: wrong warp mask: thread 0 of block 0 gives the mask 0xffffffff, but lane 16 went on to
  if (T < 16) value = __shfl_xor_sync(~0u, value, 1);
  out[I] = value;
}

KERNEL(half_the_lanes_give_a_narrower_mask) {
  // Finds: wrong warp mask: thread 0 of block 0 gives the mask 0xffffffff, but lane 16 went on to
  out[I] = __ballot_sync(T % 32 < 16 ? ~0u : 0xFFFF0000u, T % 2);
}

KERNEL(mask_names_lanes_at_a_barrier) {
  // Finds: wrong warp mask: thread 0 of block 0 gives the mask 0xffffffff, but lane 8 waits at
  if (T < 8) out[I] = __ballot_sync(~0u, in[I] > 3);
  __syncthreads();
}

KERNEL(sum_over_a_ragged_warp) {
  if (I >= 116) return;
  int sum = in[I];
  // Finds: wrong warp mask: lane 15 reads lane 31, which takes no part in the shuffle, and thread 32 of block 1 depends on that value at planted.cu
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (T % 32 == 0) atomicAdd(cells, sum);
}

KERNEL(source_outside_the_mask) {
  if (T >= 16) return;
  // Finds: wrong warp mask: lane 0 reads lane 20
  const double far = __shfl_sync(0xFFFFu, 0.5 * T, 20);
  out[I] = far * n;
}

KERNEL(absent_lane_decides_a_store) {
  if (T >= 20) return;
  // Finds: wrong warp mask: lane 19 reads lane 20
  if (__shfl_down_sync(0xFFFFFu, in[I], 1) != in[I]) out[I] = 1;
}

KERNEL(absent_lane_gives_an_index) {
  if (T >= 20) return;
  // Finds: wrong warp mask: lane 4 reads lane 20
  out[I] = in[__shfl_xor_sync(0xFFFFFu, T, 16)];
}

KERNEL(barrier_in_different_rounds) {
  for (int round = 0; round < n; ++round) {
    // Finds: divergent barrier: thread 0 of block 0 waits here, but thread 32 of block 0 does so in another round
    if (round % 2 == T / 32) __syncthreads();
  }
}

KERNEL(block_atomic_between_blocks) {
  // Finds: race in global memory, between blocks: thread 0 of block 1 updates cells[0]
  atomicAdd_block(cells, 1);
}

KERNEL(block_atomic_ref_between_blocks) {
  // Finds: race in global memory, between blocks
  cuda::atomic_ref<int, cuda::thread_scope_block>(cells[0]).fetch_add(1, cuda::memory_order_relaxed);
}

KERNEL(column_past_the_row) {
  __shared__ int tile[9][8];
  // Finds: out of bounds: thread 7 of block 0 writes tile[1][0] by the index 8 into an inner array of 8 elements
  tile[T / 8][T % 8 + 1] = n;
}

KERNEL(index_past_a_member) {
  __shared__ struct { int bins[4], total; } counts[64];
  // Finds: out of bounds: thread 4 of block 0 writes counts[4] by the index 4
  counts[T].bins[T % 5] = n;
}

KERNEL(middle_index_before_the_start) {
  int own[3][2][2] = {};
  // Finds: out of bounds: thread 0 of block 0 reads own[0][1][0] by the index -1
  out[I] = own[T % 2 + 1][T % 3 - 1][T % 2];
}

KERNEL(plain_store_before_a_volatile_read) {
  __shared__ int values[64];
  // Finds: race in shared memory, inside a warp
  values[T] = in[I];
  // Finds: uninitialised read
  out[I] = static_cast<volatile int*>(values)[T ^ 1];
}

struct WritesAtExit {
  int* place;
  __device__ ~WritesAtExit() { *place = 1; }
};
KERNEL(destructor_hides_no_detour) {
  const WritesAtExit last{out + I};
  if (T >= 60) return;
  // Finds: divergent barrier
  if (T < 40) __syncthreads();
  out[I] = n;
}

// What follows is right, and must not be reported.

KERNEL(destructor_after_a_return) {
  const WritesAtExit last{out + I};
  if (T >= 40) return;
  __syncthreads();
}

KERNEL(absent_lanes_reach_no_result) {
  if (T >= 16) return;
  double sum = in[I];
  int best = in[I] % 7;
  for (int step = 8; step > 0; step /= 2) {
    sum += __shfl_down_sync(0xFFFFu, sum, step);
    if (const int other = __shfl_down_sync(0xFFFFu, best, step); other > best) best = other;
  }
  out[I] = __shfl_sync(0xFFFFu, sum, 0);
  if (T == 0) out[I] += best;
}

KERNEL(absent_lanes_are_left_out) {
  if (T >= 20) return;
  int sum = in[I];
  float weighed = sum;
  int best = sum % 7;
  for (int step = 16; step > 0; step /= 2) {
    const int next = __shfl_down_sync(0xFFFFFu, sum, step);
    if (T + step < 20) sum += next;
    weighed += __shfl_down_sync(0xFFFFFu, weighed, step) * (T + step < 20);
    const int other = __shfl_down_sync(0xFFFFFu, best, step);
    if (other >= best && T + step < 20) best = other;
  }
  out[I] = sum + weighed + best;
}

KERNEL(uneven_loops_between_barriers) {
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 2 + T % 4; ++i) {
      if (i < 2 && round != 1) __syncthreads();
    }
  }
}

KERNEL(block_atomics_then_one_for_all) {
  atomicAdd_block(&cells[blockIdx.x], 1);
  __syncthreads();
  if (T == 0) atomicAdd(&cells[2], cells[blockIdx.x]);
}

KERNEL(nested_array_as_a_flat_one) {
  __shared__ int tile[8][8];
  tile[0][T] = n;
  __syncthreads();
  const int* const row_end = &tile[T / 8][8];
  out[I] = (&tile[0][0])[63 - T] + row_end[-1];
}

KERNEL(last_warp_with_volatile) {
  __shared__ int sums[64];
  sums[T] = in[I];
  __syncthreads();
  volatile int* const shared = sums;
  if (T >= 32) return;
  for (int step = 32; step > 0; step /= 2) shared[T] = shared[T] + shared[T + step];
  if (T == 0) out[blockIdx.x] = sums[0];
}

KERNEL(volatile_read_of_a_later_lane) {
  __shared__ volatile int values[64];
  values[T] = in[I];
  out[I] = values[T ^ 1];
}

KERNEL(half_the_threads_leave) {
  __shared__ int sums[64];
  sums[T] = in[I];
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (T >= step) return;
    sums[T] += sums[T + step];
  }
  out[blockIdx.x] = sums[0];
}

KERNEL(threads_write_as_they_leave) {
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (T >= step) {
      out[I] = step;
      return;
    }
  }
}

KERNEL(long_wait_that_ends) {
  while (I < 2 && atomicExch(&cells[I], atomicAdd(&cells[I], 0) + 1) < 10000) continue;
}

KERNEL(all_store_one_value_and_read_it) {
  __shared__ int count;
  count = n;
  out[I] = count;
}

KERNEL(narrow_atomic_leaves_its_neighbour) {
  unsigned short* const pair = reinterpret_cast<unsigned short*>(out);
  if (I == 0) pair[0] = 0;
  if (I == 0) atomicCAS(&pair[0], pair[0], pair[0]);
  if (I == 64) pair[1] = 1;
}

KERNEL(unused_field_never_written) {
  __shared__ float4 points[64];
  points[T].y = n;
  const float4 point = points[T];
  out[I] = point.y;
}

KERNEL(sets_bit_fields) {
  struct Packed {
    unsigned low : 4, high : 28;
  };
  Packed& own = reinterpret_cast<Packed*>(out)[I];
  own.low = 0;
  own.high = n;
}

KERNEL(order_passes_from_lane_to_lane) {
  __shared__ int value;
  if (T == 0) value = n;
  if (T < 2) __syncwarp(0b011);
  if (T == 1 || T == 2) __syncwarp(0b110);
  if (T == 2) out[I] = value;
}

KERNEL(last_block_sums) {
  __shared__ bool is_last;
  out[I] = in[I];
  __threadfence();
  __syncthreads();
  if (T == 0) is_last = atomicAdd(cells, 1) == 1;
  __syncthreads();
  if (is_last) atomicAdd(&cells[1], out[T] + out[127 - T]);
  if (is_last && T == 5) cells[0] = 0;
}

KERNEL(one_lock_for_one_sum) {
  while (atomicCAS(&cells[0], 0, 1) != 0) continue;
  cells[1] += in[I];
  __threadfence();
  atomicExch(&cells[0], 0);
}

KERNEL(swap_loop_from_a_guess) {
  int seen = cells[0], guess;
  do {
    guess = seen;
    seen = atomicCAS(&cells[0], guess, guess * 3 + I);
  } while (seen != guess);
}

KERNEL(neighbouring_bytes) { reinterpret_cast<char*>(out)[I] = T; }

struct Padded {
  char tag;
  int value;
};
KERNEL(copies_padding) {
  __shared__ Padded records[64];
  records[T].tag = 1;
  records[T].value = n;
  __syncthreads();
  if (blockIdx.x == 0) reinterpret_cast<Padded*>(out)[T] = records[63 - T];
}

KERNEL(guarded_read) { out[I] = I + 1 < n ? in[I + 1] : 0; }

// An optimiser would hoist the first load out of its branch, and keep the sum in a register that
// every thread stores back. Either would be a race that the source does not have.
KERNEL(load_that_could_be_hoisted) {
  __shared__ int value;
  if (T == 0) value = n;
  out[I] = T == 0 ? value : 1;
}

KERNEL(store_that_could_be_sunk) {
  for (int i = 0; i < n; ++i) {
    if (in[i] == I + n - 1) cells[0] += i;
  }
}
