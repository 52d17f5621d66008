// Copies the elements that meet a condition, in order, on a GPU.
#include "scan/matches.cuh"

/// Moves a warp's matches to the start of `packed`, and gives their number. A row has at most 128,
/// so one sum over the lanes counts four rows, each in a byte.
template <typename T, int Rows, int Width, typename Test>
__device__ __forceinline__ unsigned pack_matches(T* packed, const T (&values)[Rows][Width],
                                                 Test is_match) {
  static_assert(32 * Width < 256);
  unsigned total = 0;
#pragma unroll
  for (int top = 0; top < Rows; top += 4) {
    unsigned kept = 0;
    unsigned counts = 0;
#pragma unroll
    for (int row = 0; row < 4 && top + row < Rows; ++row) {
#pragma unroll
      for (int i = 0; i < Width; ++i) kept |= unsigned(is_match(top + row, i)) << (8 * row + i);
    }
#pragma unroll
    for (int i = 0; i < Width; ++i) counts += kept >> i & 0x01010101;
    const Prefix<unsigned> prefix = warp_prefix<32>(counts);
#pragma unroll
    for (int row = 0; row < 4 && top + row < Rows; ++row) {
      unsigned place = total + (prefix.before >> 8 * row & 0xff);
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        if (kept >> (8 * row + i) & 1) packed[place++] = values[top + row][i];
      }
      total += prefix.total >> 8 * row & 0xff;
    }
  }
  return total;
}

/// Writes the first `room` matches, and the number of them all. walk_tiles explains `chunk` and
/// `shared`.
template <typename T, bool Chained, int Resident, int Threads, int Rows, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads, Resident)
    copy_matches(long long count, long long chunk, void* shared, T a, T b, const T* __restrict__ in,
                 T* __restrict__ out, Count room, Count* __restrict__ matched) {
  static_assert(Threads > 32, "the sum over the warps is the barrier between packing and copying");
  using Share = Tile<Threads, Rows, Width, Aligned>;
  __shared__ T of_warps[Threads / 32][32 * Rows * Width];
  T* const packed = of_warps[threadIdx.x / 32];
  const auto select_tile = [&](long long first, int length, auto sum_before) {
    T values[Rows][Width];
    Share::read(values, in + first, length);
    const int left = length - Share::place(0);
    const unsigned in_warp = pack_matches(packed, values, [&](int row, int i) {
      const int at = row * 32 * Width + i;
      return (at < left) & meets_condition(values[row][i], first + Share::place(row) + i, a, b);
    });
    const Prefix<unsigned> in_tile = prefix_of_warps<Threads>(in_warp);
    const Count earlier = sum_before(in_tile.total);
    const Count start = earlier + in_tile.before;
    const unsigned copied = fitting(in_warp, start, room);
#pragma unroll 4
    for (unsigned place = threadIdx.x % 32; place < copied; place += 32) {
      out[start + place] = packed[place];
    }
    if (threadIdx.x == 0 && first + length == count) *matched = earlier + in_tile.total;
  };
  walk_tiles<Count, Threads, Share::size, Chained>(count, chunk, shared, select_tile);
}
