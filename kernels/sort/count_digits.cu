// The first step of a radix sort's pass: how often each digit occurs in each tile.
#include "reduce/chunk.cuh"
#include "sort/digits.cuh"

/// Block b counts chunk b, which has 2^chunk_bits tiles of `Rounds` rounds. For each tile and digit
/// it writes how many keys of the chunk's earlier tiles have the digit, and for the chunk how many
/// keys have the digit or a lower one.
template <typename Bits, bool Float, int Threads, int Rounds, int Loads, int Width>
__global__ void __launch_bounds__(Threads)
    count_digits(long long count, unsigned chunk_bits, unsigned shift, unsigned flip,
                 const Bits* __restrict__ keys, unsigned* __restrict__ in_chunks,
                 unsigned* __restrict__ up_to_digit) {
  using Read = Round<Threads, Loads, Width, true>;
  constexpr int tile_size = Rounds * Read::size;
  constexpr int owned = radix / Threads;
  const Digit<Bits, Float> digit{shift, flip};
  __shared__ unsigned counts[radix];
  const auto tally = [&](Bits key) {
    if constexpr (Threads == 1) {
      ++counts[digit(key)];
    } else {
      atomicAdd(&counts[digit(key)], 1);
    }
  };
  const auto meet = [] {
    if constexpr (Threads > 1) __syncthreads();
  };

  for (int i = 0; i < owned; ++i) counts[i * Threads + threadIdx.x] = 0;
  const long long end = lesser(((blockIdx.x + 1ll) << chunk_bits) * tile_size, count);
#pragma unroll 1
  for (long long tile = (long long)blockIdx.x << chunk_bits; tile * tile_size < end; ++tile) {
    for (int i = 0; i < owned; ++i) {
      in_chunks[tile * radix + i * Threads + threadIdx.x] = counts[i * Threads + threadIdx.x];
    }
    meet();
    const Bits* first = keys + tile * tile_size;
    const int length = lesser<long long>(end - tile * tile_size, tile_size);
    if (length == tile_size) {
#pragma unroll 1
      for (int round = 0; round < Rounds; ++round) {
        Bits mine[Read::per_thread];
        Read::read(mine, first + round * Read::size);
#pragma unroll
        for (const Bits key : mine) tally(key);
      }
    } else {
#pragma unroll 1
      for (int i = threadIdx.x; i < length; i += Threads) tally(first[i]);
    }
    meet();
  }

  unsigned lower = 0;
#pragma unroll 1
  for (int i = 0; i < owned; ++i) {
    const unsigned mine = counts[i * Threads + threadIdx.x];
    const Prefix<unsigned> prefix = block_prefix<Threads>(mine);
    up_to_digit[blockIdx.x * radix + i * Threads + threadIdx.x] = lower + prefix.before + mine;
    lower += prefix.total;
    meet();
  }
}
