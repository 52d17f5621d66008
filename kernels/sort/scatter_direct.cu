// The last step of a radix sort's pass where shared memory is scarce: one thread moves a tile's
// keys.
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
#pragma unroll 1
  for (int d = 0; d < radix; ++d) {
    next_places[d] = Destinations{of_chunks, in_chunks, chunk_bits}.of(tile, d);
  }
  const long long first = tile * Items;
  const auto move = [&](long long i, Bits key, unsigned long long place) {
    keys_out[place] = key;
    if constexpr (Pairs) values_out[place] = values[first + i];
  };
  deal_keys(keys + first, lesser<long long>(count - first, Items), digit, next_places, move);
}
