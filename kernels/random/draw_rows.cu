// Rows of positive random numbers that add up to one.
#include "narrow_types"  // From the host.
#include "random/philox.cuh"
#include "sums.cuh"

/// Each element has a weight from 1 to 2^24, and is its share of the row's total. The total is an
/// integer, so the order of its additions does not matter. `Lanes` threads take a row: one, or a
/// warp. Weights are drawn twice, which is cheaper than storing and reading them.
template <typename T, typename Real, int Threads, int Lanes>
__global__ void __launch_bounds__(Threads)
    draw_rows(long long first_tile, long long rows, long long length, T* out, Seed seed) {
  const long long row = (first_tile + blockIdx.x) * (Threads / Lanes) + threadIdx.x / Lanes;
  const long long skipped = seed.offset % 4;
  const long long begin = lesser(row, rows) * length + skipped;
  const long long end = row < rows ? begin + length : begin;

  const auto for_each_weight = [&](auto take) {
    for (long long block = begin / 4 + threadIdx.x % Lanes; 4 * block < end; block += Lanes) {
      const Draws<unsigned> draws(seed, seed.offset / 4 + block);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const long long at = 4 * block + i;
        if (at >= begin && at < end) take(at - skipped, int(draws.draw[i] >> 8) + 1);
      }
    }
  };

  long long total = 0;
  for_each_weight([&](long long, int weight) { total += weight; });
  const Real divisor = Real(warp_sum<Lanes>(total));
  for_each_weight([&](long long at, int weight) { out[at] = T(Real(weight) / divisor); });
}
