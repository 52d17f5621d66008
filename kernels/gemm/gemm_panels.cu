// GEMM for a device with large caches and few units, on which a warp is a vector register.
//
// A block is one warp. It copies panels of A and B into shared memory, which is sized for the
// second level of cache, and then sweeps them with a patch of C that is sized for the register
// file. All lanes read the same element of A, and neighbouring elements of B.
#include "tile_place.cuh"

/// `Extent` rows of A or columns of B, `Depth` deep, in strips of `Width` whose layout keeps the
/// order that the matrix has in memory, unless `Lanes` says that lanes read across a strip.
template <typename T, int Extent, int Width, int Depth, bool AlongDepth, bool Lanes>
struct Panel {
  static constexpr bool depth_is_inner = AlongDepth && !Lanes;
  /// A line of padding keeps the rows of a strip out of each other's cache sets.
  static constexpr int pitch = depth_is_inner ? Depth + 64 / sizeof(T) : Width;

  __device__ T& at(int strip, int across, int along) {
    return depth_is_inner ? strips[strip][across][along] : strips[strip][along][across];
  }

  /// Takes `extent` by `depth` elements, and fills the last strip up with zeros.
  __device__ void fill(const T* __restrict__ from, long long ld, int extent, int depth) {
    const int lane = threadIdx.x;
    const int padded = (extent + Width - 1) / Width * Width;
    if constexpr (AlongDepth) {
      for (int i = 0; i < padded; ++i) {
#pragma unroll 1
        for (int along = lane; along < depth; along += 32) {
          at(i / Width, i % Width, along) = i < extent ? from[i * ld + along] : T(0);
        }
      }
    } else {
      for (int along = 0; along < depth; ++along) {
        for (int strip = 0; strip < padded / Width; ++strip) {
#pragma unroll
          for (int first = 0; first < Width; first += 32) {
            const int i = strip * Width + first + lane;
            if (first + lane >= Width) continue;
            at(strip, first + lane, along) = i < extent ? from[along * ld + i] : T(0);
          }
        }
      }
    }
  }

  T strips[Extent / Width][depth_is_inner ? Width : Depth][pitch];
};

/// The patch of C is `Rows` by 32 * `Columns`, so a thread has `Rows` by `Columns` of it.
template <typename T, bool TransposeA, bool TransposeB, bool Aligned, int TileM, int TileN,
          int Depth, int Rows, int Columns>
__global__ void __launch_bounds__(32)
    gemm_panels(long long first_tile, long long m, long long n, long long k, long long whole_k,
                T alpha, const T* __restrict__ a, long long a_ld, long long a_stride,
                const T* __restrict__ b, long long b_ld, long long b_stride, T beta,
                T* __restrict__ c, long long c_ld, long long c_stride) {
  constexpr int width = 32 * Columns;
  static_assert(TileM % Rows == 0 && TileN % width == 0);
  __shared__ Panel<T, TileM, Rows, Depth, !TransposeA, false> a_panel;
  __shared__ Panel<T, TileN, width, Depth, TransposeB, true> b_panel;
  __shared__ T patches[TileN / width][TileM / Rows][Rows][Columns][32];

  const TilePlace tile = place_tile<TileM, TileN, 4>(first_tile, m, n);
  if (whole_k != 0) k = lesser(k, whole_k - tile.batch * k);
  const int rows = lesser<long long>(TileM, m - tile.row);
  const int columns = lesser<long long>(TileN, n - tile.column);
  const int lane = threadIdx.x;
  a += tile.batch * a_stride + tile.row * (TransposeA ? 1 : a_ld);
  b += tile.batch * b_stride + tile.column * (TransposeB ? b_ld : 1);
  c += tile.batch * c_stride + tile.row * c_ld + tile.column;

  for (long long done = 0; done < k; done += Depth) {
    const int depth = lesser<long long>(Depth, k - done);
    a_panel.fill(a + done * (TransposeA ? a_ld : 1), a_ld, rows, depth);
    b_panel.fill(b + done * (TransposeB ? 1 : b_ld), b_ld, columns, depth);
    __syncthreads();

    for (int across = 0; across * width < columns; ++across) {
      for (int down = 0; down * Rows < rows; ++down) {
        T sums[Rows][Columns] = {};
        for (int along = 0; along < depth; ++along) {
#pragma unroll
          for (int i = 0; i < Rows; ++i) {
#pragma unroll
            for (int j = 0; j < Columns; ++j) {
              sums[i][j] += a_panel.at(down, i, along) * b_panel.at(across, 32 * j + lane, along);
            }
          }
        }
#pragma unroll
        for (int i = 0; i < Rows; ++i) {
#pragma unroll
          for (int j = 0; j < Columns; ++j) {
            T& kept = patches[across][down][i][j][lane];
            kept = done == 0 ? sums[i][j] : kept + sums[i][j];
          }
        }
      }
    }
    __syncthreads();
  }

  for (int row = 0; row < rows; ++row) {
    for (int first = 0; first < columns; first += 32) {
      if (first + lane >= columns) continue;
      const T sum =
          alpha * patches[first / width][row / Rows][row % Rows][first / 32 % Columns][lane];
      T& out = c[row * c_ld + first + lane];
      out = beta == T(0) ? sum : sum + beta * out;
    }
  }
}
