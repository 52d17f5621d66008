// Which of a histogram's equal bins an element is in.
#pragma once

#include "pack.cuh"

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
