// Copies the elements that meet a condition, in order.
#include "scan/matches.cuh"

/// Writes the first `room` matches, and the number of them all. walk_tiles explains `chunk` and
/// `shared`.
template <typename T, bool Chained, int Resident, int Threads, int Rows, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads, Resident)
    copy_matches(long long count, long long chunk, void* shared, T a, T b, const T* __restrict__ in,
                 T* __restrict__ out, Count room, Count* __restrict__ matched) {
  using Share = Tile<Threads, Rows, Width, Aligned>;
  const auto select_tile = [&](long long first, int length, auto sum_before) {
    Matches<T, Share, Rows, Width> matches(in, first, length, a, b);
    const unsigned total = Share::scan_runs(matches.in_runs);
    const auto for_each_match = [&](auto visit) {
      Share::template for_each<1>([&](int row, int i, int) {
        if (matches.kept[row][i]) visit(matches.in_runs[row], matches.values[row][i]);
        matches.in_runs[row] += matches.kept[row][i];
      });
    };
    Count earlier;
    if constexpr (Width > 1) {
      // Neighbouring threads' matches are not neighbours, until they have been through here.
      __shared__ T packed[Share::size];
      for_each_match([&](unsigned place, T value) { packed[place] = value; });
      earlier = sum_before(total);
      if constexpr (!Chained) __syncthreads();
      const unsigned fitting = lesser<Count>(total, room - lesser(earlier, room));
#pragma unroll 4
      for (unsigned place = threadIdx.x; place < fitting; place += Threads) {
        out[earlier + place] = packed[place];
      }
    } else {
      earlier = sum_before(total);
      const unsigned fitting = lesser<Count>(total, room - lesser(earlier, room));
      for_each_match([&](unsigned place, T value) {
        if (place < fitting) (out + earlier)[int(place)] = value;
      });
    }
    if (threadIdx.x == 0 && first + length == count) *matched = earlier + total;
  };
  walk_tiles<Count, Threads, Share::size, Chained>(count, chunk, shared, select_tile);
}
