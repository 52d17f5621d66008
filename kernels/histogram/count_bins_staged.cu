// Counts the elements in each of some equal bins, on a CPU: the block finds the bins of a round in
// vectors, and one thread then counts them without atomics.
#include "histogram/bins.cuh"

/// Block b adds the elements [b * chunk, (b + 1) * chunk) to `counts`. Dynamic shared memory has
/// `Copies` words for each bin and for the elements in none. Neighbours take different copies, so
/// that a run of equal elements does not wait for one word.
template <typename T, typename Bins, int Copies, int Threads, int Loads>
__global__ void __launch_bounds__(Threads)
    count_bins_staged(long long count, long long chunk, Bins range, unsigned bins,
                      const T* __restrict__ in, unsigned* __restrict__ counts, int words) {
  constexpr int round = Threads * Loads;
  // A load that follows a store may have to wait for its address, so loads go in batches.
  constexpr int batch = 8;
  extern __shared__ unsigned own_counts[];
  __shared__ unsigned found[round];
  const auto meet = [] {
    if constexpr (Threads > 1) __syncwarp();
  };
  const auto word_of = [&](T x) {
    const unsigned bin = range.bin_of(x, bins);
    return (range.holds(x) ? bin : bins) * Copies;
  };

  for (unsigned i = threadIdx.x; i < (bins + 1) * Copies; i += Threads) own_counts[i] = 0;
  const long long end = lesser((blockIdx.x + 1) * chunk, count);
  long long next = blockIdx.x * chunk;
#pragma unroll 1
  for (; next + round <= end; next += round) {
#pragma unroll 1
    for (long long i = 0; i < round; i += Threads) {
      found[i + threadIdx.x] = word_of(in[next + i + threadIdx.x]);
    }
    meet();
    if (threadIdx.x == 0) {
#pragma unroll 1
      for (long long first = 0; first < round; first += batch) {
        unsigned mine[batch];
#pragma unroll
        for (int i = 0; i < batch; ++i) mine[i] = found[first + i];
#pragma unroll
        for (int i = 0; i < batch; ++i) ++(own_counts + i % Copies)[mine[i]];
      }
    }
    meet();
  }
  meet();
  if (threadIdx.x == 0) {
    for (; next < end; ++next) ++own_counts[word_of(in[next])];
  }
  meet();

  for (unsigned bin = threadIdx.x; bin < bins; bin += Threads) {
    unsigned total = 0;
#pragma unroll
    for (int copy = 0; copy < Copies; ++copy) total += own_counts[bin * Copies + copy];
    if (total != 0) add_to_count(counts, words, bin, total);
  }
}
