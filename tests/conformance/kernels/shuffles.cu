// Shuffles and votes: of whole warps, with widths, and in divergent code.

constexpr unsigned whole_warp = 0xFFFFFFFF;

// Writes four rows of 64, and gives the next row.
template <typename T>
__device__ T* shuffle_four_ways(T* row, T value, int operand, int width) {
  row[threadIdx.x] = __shfl_sync(whole_warp, value, operand, width);
  row[64 + threadIdx.x] = __shfl_up_sync(whole_warp, value, operand, width);
  row[128 + threadIdx.x] = __shfl_down_sync(whole_warp, value, operand, width);
  row[192 + threadIdx.x] = __shfl_xor_sync(whole_warp, value, operand, width);
  return row + 256;
}

// `operands` has a row of 64 for each block.
// Instance: shuffle_widths<int>
// Instance: shuffle_widths<unsigned long long>
template <typename T>
__global__ void shuffle_widths(const T* values, const int* operands, T* rows) {
  rows += 5 * 256 * blockIdx.x;
#pragma unroll 1
  for (int width = 2; width <= 32; width *= 2) {
    rows = shuffle_four_ways(rows, values[threadIdx.x], operands[64 * blockIdx.x + threadIdx.x],
                             width);
  }
}

__global__ void shuffle_constants(const float* values, float* rows) {
  rows = shuffle_four_ways(rows, values[threadIdx.x], 1, 32);
  rows = shuffle_four_ways(rows, values[threadIdx.x], 3, 8);
  shuffle_four_ways(rows, values[threadIdx.x], 20, 16);
}

// Block: vote_and_sum 96
// Block: vote_and_sum 8,4,3
__global__ void vote_and_sum(const int* values, int* results) {
  const int i =
      96 * blockIdx.x + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int sum = values[i];
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(whole_warp, sum, distance);
  }
  results[4 * i] = sum;
  results[4 * i + 1] = __ballot_sync(whole_warp, values[i] > 0);
  results[4 * i + 2] = __any_sync(whole_warp, values[i] > 0);
  results[4 * i + 3] = __all_sync(whole_warp, values[i] > 0);
}

// Block: divergent_shuffles 128
__global__ void divergent_shuffles(const int* values, int* rows) {
  const int t = threadIdx.x, lane = t % 32, warp = t / 32;
  int value = values[t];
  if (warp == 2) value = __shfl_xor_sync(whole_warp, value, 31);
  rows[t] = value;

  value = values[t];
  if (lane >= 16) value = __shfl_xor_sync(0xFFFF0000, value, 5);
  rows[128 + t] = value;

  value = values[t];
  for (int round = 0; round < 2 * warp; ++round) {
    value = __shfl_sync(whole_warp, value, lane + 1) + 1;
  }
  rows[256 + t] = value;

  value = values[t];
  if (lane % 2) {
    value = __shfl_sync(0xAAAAAAAA, value, 7);
  } else {
    value = -__shfl_sync(0x55555555, value, 30 - lane);
  }
  rows[384 + t] = value;
}

__device__ void sum_in_last_warp(volatile int* partial, int t) {
  partial[t] += partial[t + 32];
  partial[t] += partial[t + 16];
  partial[t] += partial[t + 8];
  partial[t] += partial[t + 4];
  partial[t] += partial[t + 2];
  partial[t] += partial[t + 1];
}

// Block: sum_with_volatile 128
__global__ void sum_with_volatile(const int* values, int* sums) {
  __shared__ int partial[128];
  const int t = threadIdx.x;
  partial[t] = values[128 * blockIdx.x + t];
  __syncthreads();
  if (t < 64) partial[t] += partial[t + 64];
  __syncthreads();
  if (t < 32) sum_in_last_warp(partial, t);
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// Each lane reads what its neighbour is about to overwrite, so any order but lock-step is wrong.
__global__ void scan_with_volatile(const int* values, int* scanned) {
  __shared__ volatile int partial[64];
  const int t = threadIdx.x;
  partial[t] = values[t];
  for (int distance = 1; distance < 32; distance *= 2) {
    if (t % 32 >= distance) partial[t] += partial[t - distance];
  }
  scanned[t] = partial[t];
}
