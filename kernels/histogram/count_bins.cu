// Counts the elements in each of some equal bins, with atomics.
#include "histogram/bins.cuh"
#include "reduce/chunk.cuh"

/// Block b adds the elements [b * chunk, (b + 1) * chunk) to `counts`. With `Private` it counts
/// them first in dynamic shared memory, which has a word for each bin.
template <typename T, typename Bins, bool Private, int Threads, int Loads, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads)
    count_bins(long long count, long long chunk, Bins range, unsigned bins,
               const T* __restrict__ in, unsigned* __restrict__ counts, int words) {
  using Read = Round<Threads, Loads, Width, Aligned>;
  extern __shared__ unsigned own_counts[];
  if constexpr (Private) {
    for (unsigned bin = threadIdx.x; bin < bins; bin += Threads) own_counts[bin] = 0;
    __syncthreads();
  }
  const auto tally = [&](T x) {
    if (!range.holds(x)) return;
    const unsigned bin = range.bin_of(x, bins);
    if constexpr (Private) {
      atomicAdd(&own_counts[bin], 1);
    } else {
      add_to_count(counts, words, bin, 1);
    }
  };

  long long next = blockIdx.x * chunk;
  const long long end = lesser(next + chunk, count);
#pragma unroll 1
  for (; next + Read::size <= end; next += Read::size) {
    T xs[Read::per_thread];
    Read::read(xs, in + next);
#pragma unroll
    for (const T x : xs) tally(x);
  }
#pragma unroll 1
  for (next += threadIdx.x; next < end; next += Threads) tally(in[next]);

  if constexpr (Private) {
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < bins; bin += Threads) {
      if (own_counts[bin] != 0) add_to_count(counts, words, bin, own_counts[bin]);
    }
  }
}
