// Inclusive and exclusive prefix sums.
#include "scan/tiles.cuh"

/// `out` may be `in`. walk_tiles explains `chunk` and `shared`.
template <typename T, bool Inclusive, bool Chained, int Resident, int Threads, int Rows, int Width,
          bool Aligned>
__global__ void __launch_bounds__(Threads, Resident)
    prefix_sums(long long count, long long chunk, void* shared, const T* in, T* out) {
  using Share = Tile<Threads, Rows, Width, Aligned>;
  const auto scan_tile = [&](long long first, int length, auto sum_before) {
    T values[Rows][Width];
    Share::read(values, in + first, length);
    T runs[Rows] = {};
    Share::template for_each<1>([&](int row, int i, int) {
      const T before = runs[row];
      runs[row] += values[row][i];
      values[row][i] = Inclusive ? runs[row] : before;
    });
    const T total = Share::scan_runs(runs);
    Share::template for_each<1>([&](int row, int i, int) { values[row][i] += runs[row]; });
    const T earlier = sum_before(total);
    Share::template for_each<1>([&](int row, int i, int) { values[row][i] += earlier; });
    Share::write(out + first, values, length);
  };
  walk_tiles<T, Threads, Share::size, Chained>(count, chunk, shared, scan_tile);
}
