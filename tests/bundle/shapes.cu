// Kernels whose results depend on the block's shape in each way that they can.
#include <scale.cuh>

__constant__ int offset = 5;

__device__ int thread_number() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ int thread_count() { return blockDim.x * blockDim.y * blockDim.z; }

__global__ void places(int* out) {
  out[blockIdx.x * thread_count() + thread_number()] =
      scale * (threadIdx.x + 100 * threadIdx.y + 10000 * threadIdx.z) + offset;
}

// Gives each thread the number of the thread opposite, of its warp's first, and of the odd ones.
__global__ void meetings(int* out) {
  extern __shared__ int numbers[];
  const int own = thread_number();
  const int lanes = min(thread_count() - own / 32 * 32, 32);
  numbers[own] = own;
  const int odd = __syncthreads_count(own % 2);
  out[3 * own] = numbers[thread_count() - 1 - own];
  out[3 * own + 1] = __shfl_sync(~0u >> (32 - lanes), own, 0);
  out[3 * own + 2] = odd;
}

// Threads wait for each other, which OpenCL runs in its stepped form.
__global__ void count_under_lock(int* lock, volatile int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

template <typename T, int Factor>
__global__ void fill(T* out) {
  out[threadIdx.x] = T(Factor) * threadIdx.x;
}
