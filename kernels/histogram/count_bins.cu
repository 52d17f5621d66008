// Counts the elements in each of some equal bins.
#include "reduce/chunk.cuh"
#include "sums.cuh"

/// The host's FloatBins. `scale` is rounded up, so that an element on an edge never falls short.
template <typename T>
struct FloatBins {
  __device__ bool holds(T x) const { return (x >= low) & (x < high); }
  __device__ unsigned bin_of(T x, unsigned bins) const {
    return lesser<unsigned>(int(lesser((x - low) * scale, T(1 << 30))), bins - 1);
  }

  T low;
  T high;
  T scale;
};

/// The host's IntegerBins. The scale has 64 bits of fraction, rounded up, which makes it exact for
/// distances under 2^32.
struct IntegerBins {
  __device__ bool holds(unsigned x) const { return x - first <= span; }
  __device__ unsigned bin_of(unsigned x, unsigned) const {
    const unsigned distance = x - first + skipped;
    const unsigned long long low_part = __umulhi(distance, fraction_low);
    return distance * whole + unsigned((1ull * distance * fraction_high + low_part) >> 32);
  }

  unsigned first;    ///< The least value of the element's type that is in the range.
  unsigned span;     ///< From there to the greatest.
  unsigned skipped;  ///< From the range's start to `first`.
  unsigned whole;
  unsigned fraction_high;
  unsigned fraction_low;
};

/// Adds to a count of one word or two, without the 64-bit atomics that some devices lack.
__device__ __forceinline__ void add_to_count(unsigned* counts, int words, unsigned bin,
                                             unsigned amount) {
  unsigned* const count = counts + 1ll * words * bin;
  if (atomicAdd(count, amount) > ~amount) atomicAdd(count + words - 1, words - 1);
}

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
    if constexpr (Threads > 1) __syncthreads();
  }
  const auto tally = [&](T x) {
    if (!range.holds(x)) return;
    const unsigned bin = range.bin_of(x, bins);
    if constexpr (!Private) {
      add_to_count(counts, words, bin, 1);
    } else if constexpr (Threads == 1) {
      ++own_counts[bin];
    } else {
      atomicAdd(&own_counts[bin], 1);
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
    if constexpr (Threads > 1) __syncthreads();
    for (unsigned bin = threadIdx.x; bin < bins; bin += Threads) {
      if (own_counts[bin] != 0) add_to_count(counts, words, bin, own_counts[bin]);
    }
  }
}
