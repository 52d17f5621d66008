// cuRAND's generators.
#include <curand_kernel.h>

static_assert(sizeof(curandState) == 48 && sizeof(curandStatePhilox4_32_10_t) == 64);

// A thread is a subsequence. It gives the word at its offset, one that is far ahead, and a
// sum of numbers from the distributions.
template <typename State>
__device__ void draw(unsigned* words, float* number) {
  State state;
  curand_init(0x123456789abcdef, 1000ull * threadIdx.x * threadIdx.x, 7 * threadIdx.x, &state);
  words[0] = curand(&state);
  skipahead((1ull << 40) + 1, &state);
  words[1] = curand(&state);
  float sum = curand_uniform(&state);
#pragma unroll 1
  for (int i = 0; i < 3; ++i) sum = sum / 2 + curand_normal(&state);
  *number = sum;
}

__global__ void draw_both(unsigned* words, float* numbers) {
  draw<curandState>(words + 4 * threadIdx.x, numbers + 2 * threadIdx.x);
  draw<curandStatePhilox4_32_10_t>(words + 4 * threadIdx.x + 2, numbers + 2 * threadIdx.x + 1);
}
