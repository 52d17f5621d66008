// Barriers in loops, in functions, under conditions and after threads have returned.

__device__ int exchange(int* slots, int value, int from) {
  slots[threadIdx.x] = value;
  __syncthreads();
  const int received = slots[from];
  __syncthreads();
  return received;
}

__device__ __noinline__ int inclusive_scan(int* slots, int value) {
  for (int distance = 1; distance < blockDim.x; distance *= 2) {
    const bool has_left = threadIdx.x >= distance;
    const int left = exchange(slots, value, has_left ? threadIdx.x - distance : 0);
    if (has_left) value += left;
  }
  return value;
}

// Block: scan_repeatedly 100
__global__ void scan_repeatedly(int* values) {
  __shared__ int slots[100];
  int* const own = values + blockIdx.x * blockDim.x + threadIdx.x;
  int value = *own;
  for (int round = 0; round < blockIdx.x; ++round) value = inclusive_scan(slots, value) % 1000;
  *own = inclusive_scan(slots, value);
}

// The loop ends for the whole block at once, on a value that comes from shared memory.
// Block: sort_until_settled 48
__global__ void sort_until_settled(int* values) {
  __shared__ int keys[97];
  __shared__ int swaps;
  for (int i = threadIdx.x; i < 97; i += blockDim.x) keys[i] = values[97 * blockIdx.x + i];
  while (true) {
    if (threadIdx.x == 0) swaps = 0;
    for (int phase = 0; phase < 2; ++phase) {
      __syncthreads();
      const int i = 2 * threadIdx.x + phase;
      const int left = keys[i], right = keys[i + 1];
      if (left <= right) continue;
      keys[i] = right;
      keys[i + 1] = left;
      atomicAdd(&swaps, 1);
    }
    __syncthreads();
    if (swaps == 0) break;
    __syncthreads();
  }
  for (int i = threadIdx.x; i < 97; i += blockDim.x) values[97 * blockIdx.x + i] = keys[i];
}

// Block: uneven_rounds 1
// Block: uneven_rounds 33
// Block: uneven_rounds 256
__global__ void uneven_rounds(int* results) {
  __shared__ int slots[256];
  const int t = threadIdx.x;
  int value = t + 1;
  for (int round = 0; round < 3 + t % 4; ++round) {
    if (round < 3) {
      value += exchange(slots, value, (t + 1) % blockDim.x);
    } else {
      value = 3 * value + round;
    }
  }
  results[blockIdx.x * blockDim.x + t] = value;
}

// Block: switched_barriers 40
__global__ void switched_barriers(int* counters, bool first, bool second, int rounds) {
  int* const own = counters + 5 * (blockIdx.x * blockDim.x + threadIdx.x);
  ++own[0];
  if (first) {
    __syncthreads();
    ++own[1];
    if (second) __syncthreads();
  }
  ++own[2];
  for (int round = 0; round < rounds; ++round) {
    if (second) __syncthreads();
    ++own[3];
  }
  ++own[4];
}

// Block: sum_while_leaving 128
__global__ void sum_while_leaving(const int* values, int* sums) {
  __shared__ int partial[128];
  const int t = threadIdx.x;
  partial[t] = values[blockIdx.x * blockDim.x + t];
  for (int staying = blockDim.x / 2; staying > 0; staying /= 2) {
    __syncthreads();
    if (t >= staying) return;
    partial[t] += partial[t + staying];
  }
  sums[blockIdx.x] = partial[0];
}

// Block: mirror_the_rest 96
__global__ void mirror_the_rest(const int* values, int* mirrored, int count) {
  __shared__ int slots[96];
  const int start = blockIdx.x * blockDim.x, i = start + threadIdx.x;
  if (i >= count) return;
  const int present = min(count - start, static_cast<int>(blockDim.x));
  mirrored[i] = exchange(slots, values[i], present - 1 - threadIdx.x);
}

// Block: relay_through_global 80
__global__ void relay_through_global(int* values, int rounds) {
  int* const row = values + blockIdx.x * blockDim.x;
  for (int round = 0; round < rounds; ++round) {
    const int received = row[(threadIdx.x + 37) % blockDim.x];
    __syncthreads();
    row[threadIdx.x] = received + round;
    __syncthreads();
  }
}

// Each thread keeps 16 KiB, which `step` hides from the optimiser, across a barrier.
// Block: large_private_state 1024
__global__ void large_private_state(unsigned* results, unsigned step) {
  __shared__ unsigned starts[1024];
  unsigned state[4096];
  const unsigned t = threadIdx.x;
  for (unsigned i = 0; i < 4096; ++i) state[i * step % 4096] = i * i + t;
  starts[t] = 3 * t;
  __syncthreads();
  const unsigned start = starts[blockDim.x - 1 - t];
  unsigned sum = 0;
  for (unsigned i = 0; i < 64; ++i) sum += state[(start + 61 * i) * step % 4096];
  results[blockIdx.x * blockDim.x + t] = sum;
}

// Block: value_from_either_side 64
__global__ void value_from_either_side(const int* values, int* results) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  int value = values[1];
  tile[t] = values[t];
  __syncthreads();
  const int other = tile[63 - t];
  if (values[blockIdx.x] % 2 == 0) {
    __syncthreads();
    tile[t] ^= other;
    __syncthreads();
  } else {
    value -= values[2] / values[blockIdx.x];
  }
  results[64 * blockIdx.x + t] = value + tile[t];
}

// Block: even_loop_in_an_uneven_one 64
__global__ void even_loop_in_an_uneven_one(const int* values, int rounds, int length,
                                           unsigned* results) {
  const int t = threadIdx.x;
  unsigned value = t;
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < length; ++i) value = value * 3 + values[(t + i) % 64];
    if (values[t] % 4 == 0) break;
  }
  results[t] = value + __syncthreads_count(1);
}
