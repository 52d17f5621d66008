// Finishes a GEMM whose k was split into parts, or only scales C if there are none.
#include "gemm/scaling.cuh"
#include "tile_place.cuh"

/// C = alpha * (the sum of `part_count` dense m by n matrices) + beta * C. A thread has an element.
template <typename T, typename Out, int TileRows, int TileColumns>
__global__ void __launch_bounds__(TileRows* TileColumns)
    gemm_combine(long long first_tile, long long m, long long n, T alpha,
                 const T* __restrict__ parts, int part_count, T beta, Out* __restrict__ c,
                 long long c_ld, long long c_stride) {
  const TilePlace tile = place_tile<TileRows, TileColumns, 1>(first_tile, m, n);
  const long long row = tile.row + threadIdx.x / TileColumns;
  const long long column = tile.column + threadIdx.x % TileColumns;
  if (row >= m || column >= n) return;

  T sum = 0;
#pragma unroll 8
  for (int part = 0; part < part_count; ++part) {
    sum = plus(sum, parts[(part * m + row) * n + column]);
  }

  Out& result = c[tile.batch * c_stride + row * c_ld + column];
  const T kept = beta == 0 ? T(0) : T(result);
  result = part_count == 0 ? scaled(beta, kept) : scaled_sum(alpha, sum, beta, kept);
}
