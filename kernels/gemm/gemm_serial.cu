// GEMM for devices that run a block's threads one after another. A block is a single thread with no
// barrier. Its inner loops stay loops over neighbouring columns, since the compilers of such
// devices vectorise those, and leave straight code scalar.
#include "gemm/scaling.cuh"
#include "tile_place.cuh"

/// Adds `Step` rows of `factors` times as many rows of `strip` to as many rows of `sums`.
template <int Step, int Columns, typename Sum, typename Factor>
__device__ __forceinline__ void add_square(Sum (*sums)[Columns],
                                           const Factor (&factors)[Step][Step],
                                           const Factor (*strip)[Columns], long long columns) {
  constexpr bool converts = __is_integral(Sum);
#pragma unroll 1
  for (long long j = 0; j < columns; ++j) {
    Factor column[Step];
#pragma unroll
    for (int p = 0; p < Step; ++p) column[p] = strip[p][j];
#pragma unroll
    for (int i = 0; i < Step; ++i) {
      Factor sum = converts ? 0 : sums[i][j];
#pragma unroll
      for (int p = 0; p < Step; ++p) sum += factors[i][p] * column[p];
      sums[i][j] = converts ? plus<Sum>(sums[i][j], sum) : Sum(sum);
    }
  }
}

/// A tile is `Rows` by `Columns`. For each `Depth` steps of k it copies that strip of B, and then
/// passes over it with squares of A, `Step` on a side. gemm/tuning.hpp describes the other
/// parameters.
template <typename T, typename Out, bool TransposeA, bool TransposeB, bool Aligned, int Rows,
          int Columns, int Depth, int Step>
__global__ void __launch_bounds__(1)
    gemm_serial(long long first_tile, long long m, long long n, long long k, long long whole_k,
                SumOf<T> alpha, const T* __restrict__ a, long long a_ld, long long a_stride,
                const T* __restrict__ b, long long b_ld, long long b_stride, SumOf<T> beta,
                Out* __restrict__ c, long long c_ld, long long c_stride) {
  using Sum = SumOf<T>;
  using Factor = FactorOf<T>;
  static_assert(Rows % Step == 0 && Depth % Step == 0);
  __shared__ Factor strip[Depth][Columns];
  __shared__ Sum sums[Rows][Columns];
  const long long a_down = TransposeA ? 1 : a_ld;
  const long long a_across = TransposeA ? a_ld : 1;
  const long long b_down = TransposeB ? 1 : b_ld;
  const long long b_across = TransposeB ? b_ld : 1;

  const TilePlace tile = place_tile<Rows, Columns, 1>(first_tile, m, n);
  if (whole_k != 0) k = lesser(k, whole_k - tile.batch * k);
  const int rows = lesser<long long>(m - tile.row, Rows);
  const long long columns = lesser<long long>(n - tile.column, Columns);
  a += tile.batch * a_stride + tile.row * a_down;
  b += tile.batch * b_stride + tile.column * b_across;
  c += tile.batch * c_stride + tile.row * c_ld + tile.column;
  const auto clear = [&](auto& lines, int count, int from) {
    for (int i = from; i < (count + Step - 1) / Step * Step; ++i) {
#pragma unroll 1
      for (long long j = 0; j < columns; ++j) lines[i][j] = 0;
    }
  };

  clear(sums, rows, 0);
  for (long long done = 0; done < k; done += Depth, a += Depth * a_across) {
    const int depth = lesser<long long>(k - done, Depth);
    for (int p = 0; p < depth; ++p, b += b_down) {
#pragma unroll 1
      for (long long j = 0; j < columns; ++j) strip[p][j] = b[j * b_across];
    }
    clear(strip, depth, depth);
    for (int top = 0; top < rows; top += Step) {
      for (int first = 0; first < depth; first += Step) {
        Factor factors[Step][Step];
#pragma unroll
        for (int i = 0; i < Step; ++i) {
          const T* const row = a + lesser(top + i, rows - 1) * a_down;
#pragma unroll
          for (int p = 0; p < Step; ++p) {
            const Factor factor = row[lesser(first + p, depth - 1) * a_across];
            factors[i][p] = first + p < depth ? factor : 0;
          }
        }
        add_square(sums + top, factors, strip + first, columns);
      }
    }
  }

  for (int i = 0; i < rows; ++i, c += c_ld) {
#pragma unroll 1
    for (long long j = 0; j < columns; ++j) {
      c[j] = beta == 0 ? scaled(alpha, sums[i][j]) : scaled_sum<Sum>(alpha, sums[i][j], beta, c[j]);
    }
  }
}
