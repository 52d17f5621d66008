// GEMM for a device with large caches and few units, on which a warp is a few vector registers.
//
// A block is one warp. It copies a panel of B into shared memory, which is sized for the second
// level of cache, and sweeps it with one band of A after another, for a patch of C that fills the
// register file. Narrow elements are widened on their way into shared memory.
//
// A patch is `Width` columns wide, which is two registers. The lanes form groups of that many, and
// each group takes other rows, so that all of them use the same two registers of B.
#include "gemm/scaling.cuh"
#include "tile_place.cuh"

/// Calls `visit(first, is_inside)` for each run of 32 of `count` elements, where `is_inside` is for
/// the thread's own. Only the last run needs a mask.
template <typename Visit>
__device__ __forceinline__ void for_each_run(int count, Visit visit) {
  int first = 0;
#pragma unroll 1
  for (; first + 32 <= count; first += 32) visit(first, true);
  if (first < count) visit(first, first + int(threadIdx.x) < count);
}

/// Calls `put(line, first, value)` for `lines` stored rows of `length`, in runs of 32 that start at
/// `first`. The value is zero past the end of a row, and in the rows from `lines` to `all_lines`.
template <typename T, typename Put>
__device__ __forceinline__ void read_lines(const T* __restrict__ from, long long ld, int lines,
                                           int all_lines, int length, Put put) {
#pragma unroll 1
  for (int line = 0; line < lines; ++line, from += ld) {
    for_each_run(length, [&](int first, bool is_inside) {
      put(line, first, FactorOf<T>(is_inside ? (from + first)[threadIdx.x] : T(0)));
    });
  }
#pragma unroll 1
  for (int line = lines; line < all_lines; ++line) {
    for (int first = 0; first < length; first += 32) put(line, first, FactorOf<T>(0));
  }
}

/// `Rows` of A, `Depth` deep, in the order that A has in memory.
template <typename T, int Rows, int Depth, bool Transposed>
struct Band {
  __device__ FactorOf<T> at(int row, int along) const {
    return Transposed ? lines[along][row] : lines[row][along];
  }

  __device__ void fill(const T* from, long long ld, int rows, int depth) {
    const auto put = [&](int line, int first, FactorOf<T> value) {
      (lines[line] + first)[threadIdx.x] = value;
    };
    if constexpr (Transposed) {
      read_lines(from, ld, depth, depth, rows, put);
      for (int first = (rows + 31) / 32 * 32; first < Rows; first += 32) {
        for (int line = 0; line < depth; ++line) put(line, first, 0);
      }
    } else {
      read_lines(from, ld, rows, Rows, depth, put);
    }
  }

  /// The padding keeps the lines out of each other's cache sets.
  alignas(64) FactorOf<T> lines[Transposed ? Depth : Rows][(Transposed ? Rows : Depth) + 16];
};

/// `Columns` of B, `Depth` deep, in strips of `Width`.
template <typename T, int Columns, int Depth, int Width, bool Transposed>
struct Panel {
  __device__ void fill(const T* from, long long ld, int columns, int depth) {
    const unsigned lane = threadIdx.x;
    if constexpr (Transposed) {
      read_lines(from, ld, columns, (columns + Width - 1) / Width * Width, depth,
                 [&](int column, int first, FactorOf<T> value) {
                   strips[column / Width][first + lane][column % Width] = value;
                 });
    } else {
      read_lines(from, ld, depth, depth, columns, [&](int along, int first, FactorOf<T> value) {
        (strips + first / Width)[lane / Width][along][lane % Width] = value;
      });
    }
  }

  alignas(64) FactorOf<T> strips[Columns / Width][Depth + 1][Width];
};

/// A patch of C is `Rows` by `Width`. gemm/tuning.hpp describes the other parameters.
template <typename T, typename Out, bool TransposeA, bool TransposeB, bool Aligned, int TileM,
          int TileN, int Depth, int Rows, int Width>
__global__ void __launch_bounds__(32)
    gemm_panels(long long first_tile, long long m, long long n, long long k, long long whole_k,
                SumOf<T> alpha, const T* __restrict__ a, long long a_ld, long long a_stride,
                const T* __restrict__ b, long long b_ld, long long b_stride, SumOf<T> beta,
                Out* __restrict__ c, long long c_ld, long long c_stride) {
  using Sum = SumOf<T>;
  constexpr int groups = 32 / Width;
  constexpr int share = Rows / groups;
  constexpr int band_rows = TransposeA ? 96 : Rows;
  static_assert(TileM % Rows == 0 && band_rows % Rows == 0 && Rows % groups == 0);
  static_assert(TileN % 32 == 0 && Depth % 32 == 0 && Depth <= most_exact_products);
  __shared__ Band<T, band_rows, Depth, TransposeA> band;
  __shared__ Panel<T, TileN, Depth, Width, TransposeB> panel;
  alignas(64) __shared__ Sum patches[TileM / Rows][TileN / Width][Rows][Width];

  const TilePlace tile = place_tile<TileM, TileN, 4>(first_tile, m, n);
  if (whole_k != 0) k = lesser(k, whole_k - tile.batch * k);
  const int rows = lesser<long long>(TileM, m - tile.row);
  const int columns = lesser<long long>(TileN, n - tile.column);
  const unsigned group = threadIdx.x / Width;
  const unsigned column = threadIdx.x % Width;
  const long long a_down = TransposeA ? 1 : a_ld;
  a += tile.batch * a_stride + tile.row * a_down;
  b += tile.batch * b_stride + tile.column * (TransposeB ? b_ld : 1);
  c += tile.batch * c_stride + tile.row * c_ld + tile.column;

  for (long long done = 0; done < k; done += Depth) {
    const int depth = lesser<long long>(Depth, k - done);
    panel.fill(b + done * (TransposeB ? 1 : b_ld), b_ld, columns, depth);
    for (int top = 0; top < rows; top += band_rows) {
      const int height = lesser(band_rows, rows - top);
      band.fill(a + top * a_down + done * (TransposeA ? a_ld : 1), a_ld, height, depth);
      __syncthreads();
      for (int down = 0; down < height; down += Rows) {
        for (int across = 0; across * Width < columns; ++across) {
          FactorOf<T> sums[share] = {};
          const auto step = [&](int along) {
            const FactorOf<T> factor = panel.strips[across][along][column];
#pragma unroll
            for (int i = 0; i < share; ++i) {
              sums[i] += band.at(down + i * groups + group, along) * factor;
            }
          };
          int along = 0;
          for (; along + 2 <= depth; along += 2) step(along), step(along + 1);
          if (along < depth) step(along);

          Sum* const patch = patches[(top + down) / Rows][across][0] + threadIdx.x;
          if (done == 0) {
#pragma unroll
            for (int i = 0; i < share; ++i) patch[32 * i] = sums[i];
          } else {
#pragma unroll
            for (int i = 0; i < share; ++i) patch[32 * i] = plus<Sum>(patch[32 * i], sums[i]);
          }
        }
      }
      __syncthreads();
    }
  }

  for (int row = 0; row < rows; ++row, c += c_ld) {
    for_each_run(columns, [&](int first, bool is_inside) {
      if (!is_inside) return;
      const Sum sum = (patches[row / Rows] + first / Width)[group][row % Rows][column];
      Out& out = (c + first)[threadIdx.x];
      out = beta == 0 ? scaled(alpha, sum) : scaled_sum<Sum>(alpha, sum, beta, out);
    });
  }
}
