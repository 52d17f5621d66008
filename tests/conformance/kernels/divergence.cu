// Branches and loops that the threads of a warp take differently.

#include "divergence.cuh"

// Block: diverge 64
// Block: diverge 5,9
__global__ void diverge(const unsigned* values, unsigned* results, unsigned count) {
  const unsigned i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (i < count) take_all_paths(values, count, values[i], results + divergent_paths * i);
}

// No thread may follow a null pointer, although its address is the same in all lanes.
__global__ void untaken_accesses(const int* keys, const int* absent_input, int* absent_output,
                                 int* results) {
  const int t = threadIdx.x;
  int value = keys[t];
  if (value < 0) {
    *absent_output = value;
    value = *absent_input + absent_input[t];
  }
  for (int i = 0; i < -value; ++i) absent_output[i] = i;
  if (value == 777) results[64] = t;
  results[t] = value;
}
