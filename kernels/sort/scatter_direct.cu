// The last step of a radix sort's pass where threads take turns: one moves a tile's keys in order.
#include "sort/digits.cuh"

/// Each block has one thread, and moves a tile of `Items` keys. The values are null unless `Pairs`.
template <typename Bits, bool Float, typename Value, bool Pairs, int Threads, int Items, int>
__global__ void __launch_bounds__(1)
    scatter_direct(long long first_tile, long long count, unsigned chunk_bits, unsigned shift,
                   unsigned flip, const unsigned long long* __restrict__ of_chunks,
                   const unsigned* __restrict__ in_chunks, const Bits* __restrict__ keys,
                   Bits* __restrict__ keys_out, const Value* __restrict__ values,
                   Value* __restrict__ values_out) {
  static_assert(Threads == 1);
  __shared__ unsigned long long next_places[radix];
  const Digit<Bits, Float> digit{shift, flip};
  const long long tile = first_tile + blockIdx.x;
  const long long end = lesser((tile + 1) * Items, count);
#pragma unroll 1
  for (int d = 0; d < radix; ++d) {
    next_places[d] = Destinations{of_chunks, in_chunks, chunk_bits}.of(tile, d);
  }
  for (long long i = tile * Items; i < end; ++i) {
    const unsigned long long place = next_places[digit(keys[i])]++;
    keys_out[place] = keys[i];
    if constexpr (Pairs) values_out[place] = values[i];
  }
}
