// A kernel with variants, some of which are wrong.

#ifndef FORM
#define FORM 0
#endif

#if FORM == 4
#error "this form is not written yet"
#endif

__constant__ float offset;

// Form 0 is slow, form 1 is fast and rounds differently, form 2 misses the last element, and form 3
// does nothing. `halving` is one half, which the compiler cannot know.
__global__ void accumulate(int count, const float* x, float* y, float halving) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (FORM == 3 || i >= (FORM == 2 ? count - 1 : count)) return;
  float value = x[i];
  if (FORM == 0) {
    for (int round = 0; round < 20000; ++round) value = value * halving + value * halving;
  }
  y[i] += (FORM == 0 ? value / 3 : value * (1.0f / 3)) + offset;
}

__global__ void number(int* out) {
  if (FORM != 3) out[threadIdx.x] = threadIdx.x + 1;
}

__global__ void __launch_bounds__(96) stage(int* out) {
  __shared__ int staged[1000];
  for (int i = threadIdx.x; i < 1000; i += blockDim.x) staged[i] = i;
  __syncthreads();
  out[threadIdx.x] = staged[999 - threadIdx.x];
}
