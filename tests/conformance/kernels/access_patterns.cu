// Addresses that are regular across a warp, or nearly so, under full and partial masks.

#include "access_patterns.cuh"

// Block: read_patterns 64
// Block: read_patterns 16,4
// Block: read_patterns 8,8
// Block: read_patterns 50
__global__ void read_patterns(const int* table, int* picked, unsigned shift, int limit) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int width = gridDim.x * blockDim.x;
  const int thread = threadIdx.y * width + x;
  if (x >= limit) return;
#pragma unroll
  for (int pattern = 0; pattern < pattern_count; ++pattern) {
    picked[pattern * width * blockDim.y + thread] =
        table[pattern_index(pattern, x, threadIdx.y, shift, limit)];
  }
}

struct Triple {
  short a, b, c;
};

// Block: write_patterns 96
__global__ void write_patterns(int* reversed, int* alternate, Triple* triples, double* halves,
                               int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  reversed[n - 1 - i] = i;
  alternate[2 * i + 1] = i;
  if (i % 3 != 0) triples[i] = {short(i), short(-i), short(2 * i)};
  if (i % 2 == 1) halves[i / 2] = i;
}

// Threads leave the loop in different rounds, and then need each other.
// Block: strided_sums 128
__global__ void strided_sums(const int* values, int* doubled, int* warp_sums, int* block_sums,
                             int n) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  int sum = 0;
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = thread; i < n; i += gridDim.x * blockDim.x) {
    sum += values[i];
    doubled[i] = 2 * values[i];
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (thread % 32 == 0) {
    warp_sums[thread / 32] = sum;
    atomicAdd(&total, sum);
  }
  __syncthreads();
  if (threadIdx.x == 127) block_sums[blockIdx.x] = total;
}

// The two halves of a warp meet at one shuffle from two places.
__global__ void meet_across_a_branch(const int* values, int* odd, int* even) {
  const int t = threadIdx.x;
  if (values[t] % 2 != 0) {
    odd[t] = __shfl_xor_sync(~0u, 3 * values[t], 1);
  } else {
    even[t] = __shfl_xor_sync(~0u, -values[t], 2);
  }
}
