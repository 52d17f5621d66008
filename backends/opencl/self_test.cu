// Counts the threads whose shuffles and votes give what they do in CUDA.

__device__ unsigned value_of(unsigned thread, unsigned seed) { return (thread + 1) * seed; }

// The seed is odd, and an argument so that no compiler can work the answers out.
__global__ void self_test(unsigned* right, unsigned seed) {
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  const unsigned warp = thread / 32, lane = thread % 32, first = thread - lane;
  const unsigned lanes = min(blockDim.x * blockDim.y - first, 32u), all = ~0u >> (32 - lanes);
  const unsigned value = value_of(thread, seed);

  const unsigned source = (lane * 5 + warp) % lanes;
  unsigned wrong = __shfl_sync(all, value, source) ^ value_of(first + source, seed);
  wrong |= __ballot_sync(all, (value + warp) % 2) ^ (0x55555555u << warp % 2 & all);

  // Some drivers get these right only where the whole work-group takes the same path.
  if (warp == 1) wrong |= __shfl_xor_sync(all, value, 17) ^ value_of(thread ^ 17, seed);
  if (lane < 16) wrong |= __shfl_xor_sync(0xffff, value, 9) ^ value_of(thread ^ 9, seed);

  if (wrong == 0) atomicAdd(right, 1);
}
