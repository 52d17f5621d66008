// Counts the elements that meet a condition.
#include "scan/matches.cuh"

/// Block n counts the matches among the elements [n * chunk, (n + 1) * chunk) into totals[n].
template <typename T, int Threads, int Rows, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads)
    count_matches(long long count, long long chunk, T a, T b, const T* __restrict__ in,
                  Count* __restrict__ totals) {
  using Share = Tile<Threads, Rows, Width, Aligned>;
  const long long end = lesser((blockIdx.x + 1) * chunk, count);
  long long first = blockIdx.x * chunk;
  unsigned mine = 0;
#pragma unroll 1
  for (; first + Share::size <= end; first += Share::size) {
    T values[Rows][Width];
    Share::read(values, in + first, Share::size);
    Share::template for_each<1>([&](int row, int i, int at) {
      mine += meets_condition(values[row][i], first + Share::place(0) + at, a, b);
    });
  }
#pragma unroll 1
  for (first += threadIdx.x; first < end; first += Threads) {
    mine += meets_condition(in[first], first, a, b);
  }
  const Count total = block_sum<Threads>(Count(mine));
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}
