// Counts the elements that meet a condition.
#include "scan/matches.cuh"

/// Block n counts the matches among the elements [n * chunk, (n + 1) * chunk) into totals[n].
template <typename T, int Threads, int Rows, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads)
    count_matches(long long count, long long chunk, T a, T b, const T* __restrict__ in,
                  Count* __restrict__ totals) {
  using Share = Tile<Threads, Rows, Width, Aligned>;
  const long long end = lesser((blockIdx.x + 1) * chunk, count);
  unsigned mine = 0;
#pragma unroll 1
  for (long long first = blockIdx.x * chunk; first < end; first += Share::size) {
    const int length = lesser<long long>(end - first, Share::size);
    const Matches<T, Share, Rows, Width> matches(in, first, length, a, b);
#pragma unroll
    for (const unsigned in_run : matches.in_runs) mine += in_run;
  }
  const Count total = block_sum<Threads>(Count(mine));
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}
