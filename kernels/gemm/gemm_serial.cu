// GEMM for devices that run a block's threads one after another. A block is a single thread with no
// barrier, and its inner loop is left in a form that the device's own compiler vectorises.
#include "gemm/scaling.cuh"
#include "tile_place.cuh"

/// A tile is `Rows` by `Columns`. For each `Depth` steps of k it copies that strip of B, and then
/// passes over it `Step` rows at a time. gemm/tuning.hpp describes the other parameters.
template <typename T, typename Out, bool TransposeA, bool TransposeB, bool Aligned, int Rows,
          int Columns, int Depth, int Step>
__global__ void __launch_bounds__(1)
    gemm_serial(long long first_tile, long long m, long long n, long long k, long long whole_k,
                SumOf<T> alpha, const T* __restrict__ a, long long a_ld, long long a_stride,
                const T* __restrict__ b, long long b_ld, long long b_stride, SumOf<T> beta,
                Out* __restrict__ c, long long c_ld, long long c_stride) {
  using Sum = SumOf<T>;
  using Factor = FactorOf<T>;
  static_assert(Depth <= most_exact_products);
  __shared__ Factor strip[Depth][Columns];
  __shared__ Sum products[Rows][Columns];
  const long long a_down = TransposeA ? 1 : a_ld;
  const long long a_across = TransposeA ? a_ld : 1;
  const long long b_down = TransposeB ? 1 : b_ld;
  const long long b_across = TransposeB ? b_ld : 1;

  const TilePlace tile = place_tile<Rows, Columns, 1>(first_tile, m, n);
  if (whole_k != 0) k = lesser(k, whole_k - tile.batch * k);
  const int rows = lesser<long long>(m - tile.row, Rows);
  const int columns = lesser<long long>(n - tile.column, Columns);
  a += tile.batch * a_stride + tile.row * a_down;
  b += tile.batch * b_stride + tile.column * b_across;
  c += tile.batch * c_stride + tile.row * c_ld + tile.column;

  for (long long first = 0; first < k; first += Depth) {
    const int depth = lesser<long long>(k - first, Depth);
    for (int p = 0; p < depth; ++p) {
      const T* from = b + (first + p) * b_down;
      for (int j = 0; j < Columns; ++j) strip[p][j] = j < columns ? from[j * b_across] : T(0);
    }
    for (int top = 0; top < rows; top += Step) {
      Factor sums[Step][Columns] = {};
#pragma unroll 1
      for (int p = 0; p < depth; ++p) {
#pragma unroll
        for (int i = 0; i < Step; ++i) {
          const Factor factor = a[lesser(top + i, rows - 1) * a_down + (first + p) * a_across];
#pragma unroll
          for (int j = 0; j < Columns; ++j) sums[i][j] += factor * strip[p][j];
        }
      }
#pragma unroll
      for (int i = 0; i < Step; ++i) {
#pragma unroll
        for (int j = 0; j < Columns; ++j) {
          Sum& kept = products[top + i][j];
          kept = plus<Sum>(first == 0 ? 0 : kept, sums[i][j]);
        }
      }
    }
  }

  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      Out& out = c[i * c_ld + j];
      const Sum sum = products[i][j];
      out = beta == 0 ? scaled(alpha, sum) : scaled_sum<Sum>(alpha, sum, beta, out);
    }
  }
}
