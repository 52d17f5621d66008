// The second step of a radix sort's pass: where each chunk's keys with each digit go.
#include "sort/digits.cuh"

/// Block d does digit d, from what count_digits wrote. Each thread has a run of chunks.
template <int Threads>
__global__ void __launch_bounds__(Threads)
    place_chunks(int chunks, const unsigned* __restrict__ up_to_digit,
                 unsigned long long* __restrict__ of_chunks) {
  using Count = unsigned long long;
  const int digit = blockIdx.x;
  const int run = (chunks + Threads - 1) / Threads;
  const int first = threadIdx.x * run;
  const int end = lesser(first + run, chunks);
  const auto below = [&](int chunk) {
    return digit > 0 ? up_to_digit[chunk * radix + digit - 1] : 0;
  };
  const auto equal = [&](int chunk) { return up_to_digit[chunk * radix + digit] - below(chunk); };

  Count lower = 0;
  Count same = 0;
#pragma unroll 4
  for (int chunk = first; chunk < end; ++chunk) {
    lower += below(chunk);
    same += equal(chunk);
  }
  Count next = block_prefix<Threads>(lower).total;
  if constexpr (Threads > 32) __syncthreads();
  next += block_prefix<Threads>(same).before;
#pragma unroll 4
  for (int chunk = first; chunk < end; ++chunk) {
    of_chunks[chunk * radix + digit] = next;
    next += equal(chunk);
  }
}
