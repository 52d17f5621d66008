// The last step of a radix sort's pass on a CPU: one thread sorts a tile by the digit within the
// cache, and the block then writes each digit's keys as one run.
#include "sort/digits.cuh"

/// Each block moves a tile of `Threads * Items` keys. The values are null unless `Pairs`.
template <typename Bits, bool Float, typename Value, bool Pairs, int Threads, int Items, int>
__global__ void __launch_bounds__(Threads)
    scatter_staged(long long first_tile, long long count, unsigned chunk_bits, unsigned shift,
                   unsigned flip, const unsigned long long* __restrict__ of_chunks,
                   const unsigned* __restrict__ in_chunks, const Bits* __restrict__ keys,
                   Bits* __restrict__ keys_out, const Value* __restrict__ values,
                   Value* __restrict__ values_out) {
  static_assert(Threads <= 32);
  constexpr int size = Threads * Items;
  __shared__ unsigned next_places[radix];
  __shared__ Bits sorted_keys[size];
  __shared__ Value sorted_values[Pairs ? size : 1];

  const Digit<Bits, Float> digit{shift, flip};
  const Destinations destinations{of_chunks, in_chunks, chunk_bits};
  const long long tile = first_tile + blockIdx.x;
  const long long length = lesser<long long>(count - tile * size, size);
  keys += tile * size;
  if constexpr (Pairs) values += tile * size;

  if (threadIdx.x == 0) {
    // The next tile's keys with a digit follow this one's, which tells how many those are.
    if (tile * size + length == count) {
      for (unsigned& place : next_places) place = 0;
      for (int i = 0; i < length; ++i) ++next_places[digit(keys[i])];
    } else {
      for (int d = 0; d < radix; ++d) {
        next_places[d] = destinations.of(tile + 1, d) - destinations.of(tile, d);
      }
    }
    unsigned next = 0;
    for (unsigned& place : next_places) {
      const unsigned with_digit = place;
      place = next;
      next += with_digit;
    }
    deal_keys(keys, length, digit, next_places, [&](long long i, Bits key, unsigned place) {
      sorted_keys[place] = key;
      if constexpr (Pairs) sorted_values[place] = values[i];
    });
  }
  if constexpr (Threads > 1) __syncwarp();

  long long start = 0;
#pragma unroll 1
  for (int d = 0; d < radix; ++d) {
    const long long end = next_places[d];
    const long long distance = destinations.of(tile, d) - start;
    const auto write = [&](long long place) {
      keys_out[place + distance] = sorted_keys[place];
      if constexpr (Pairs) values_out[place + distance] = sorted_values[place];
    };
    if (end - start >= Threads) {
      // The last vector overlaps the one before, which is cheaper than a mask.
      for (; start + Threads < end; start += Threads) write(start + threadIdx.x);
      if constexpr (Threads > 1) __syncwarp();
      write(end - Threads + threadIdx.x);
    } else if (int(threadIdx.x) < int(end - start)) {
      write(start + threadIdx.x);
    }
    start = end;
  }
}
