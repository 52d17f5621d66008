// Sums an array: each thread strides over it, shuffles sum each warp, and one warp sums those.

template <typename T>
__device__ T warp_sum(T value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xFFFFFFFF, value, distance);
  }
  return value;
}

// Leaves one sum for each block, which has `Threads` threads.
template <typename T, int Threads>
__global__ void block_sums(const T* values, T* sums, int count) {
  __shared__ T warp_sums[Threads / 32];
  T sum = 0;
  for (int i = blockIdx.x * Threads + threadIdx.x; i < count; i += gridDim.x * Threads) {
    sum += values[i];
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = warp_sum(threadIdx.x < Threads / 32 ? warp_sums[threadIdx.x] : T(0));
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
  }
}
