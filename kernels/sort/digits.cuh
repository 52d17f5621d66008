// The digits that a radix sort orders keys by, and the tables that its kernels share.
#pragma once

#include "sums.cuh"

constexpr int radix = 256;

/// Picks one byte of a key that is held as unsigned bits.
template <typename Bits, bool Float>
struct Digit {
  static constexpr Bits sign = Bits(1) << (8 * sizeof(Bits) - 1);
  static constexpr Bits infinity = Bits(sizeof(Bits) == 4 ? 0x7f800000 : 0x7ff0000000000000);

  /// A float counts as the unsigned integer that is in the same order, and a NaN as the greatest.
  __device__ unsigned operator()(Bits key) const {
    if constexpr (Float) {
      const Bits ordered = key ^ (sign | -(key >> (8 * sizeof(Bits) - 1)));
      key = (key & ~sign) > infinity ? ~Bits(0) : ordered;
    }
    return (unsigned(key >> shift) ^ flip) % radix;
  }

  /// A key with the highest digit.
  __device__ Bits last_key() const {
    if constexpr (!Float) return Bits(~flip % radix) << shift;
    // Ascending, a NaN. Descending, minus infinity for the highest byte, and +0 for the others.
    return flip == 0 ? ~sign : shift == 8 * sizeof(Bits) - 8 ? sign | infinity : 0;
  }

  unsigned shift;
  unsigned flip;  ///< Has the bits to invert: a signed key's sign, or all for a descending sort.
};

/// One thread takes the next place for each of `count` keys, and calls move(index, key, place).
/// A CPU may hold a load back until it knows where all earlier stores go, so it goes in batches.
template <typename Bits, bool Float, typename Place, typename Move>
__device__ __forceinline__ void deal_keys(const Bits* keys, long long count,
                                          Digit<Bits, Float> digit, Place* next_places, Move move) {
  constexpr int batch = 4;
  long long first = 0;
#pragma unroll 1
  for (; first + batch <= count; first += batch) {
    Bits mine[batch];
    Place places[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) mine[i] = keys[first + i];
#pragma unroll
    for (int i = 0; i < batch; ++i) places[i] = next_places[digit(mine[i])]++;
#pragma unroll
    for (int i = 0; i < batch; ++i) move(first + i, mine[i], places[i]);
  }
#pragma unroll 1
  for (; first < count; ++first) move(first, keys[first], next_places[digit(keys[first])]++);
}

/// Where a tile's first key with some digit goes. The keys are in chunks of whole tiles, and both
/// tables have a row of `radix` entries for each.
struct Destinations {
  __device__ unsigned long long of(unsigned long long tile, unsigned digit) const {
    return of_chunks[(tile >> chunk_bits) * radix + digit] + in_chunks[tile * radix + digit];
  }

  const unsigned long long* of_chunks;
  const unsigned* in_chunks;
  unsigned chunk_bits;  ///< A chunk has 2 to this power of tiles.
};
