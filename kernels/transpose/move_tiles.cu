// Moves a batch of matrices tile by tile, reading and writing along rows.
#include "pack.cuh"
#include "tile_place.cuh"

/// Calls visit(row, column) for this thread's share of the first `rows` by `columns` of a tile.
template <int Rows, int Columns, int Threads, typename Visit>
__device__ __forceinline__ void visit_tile(int rows, int columns, Visit visit) {
  constexpr int lanes = lesser(Columns, Threads);
  constexpr int step = Threads / lanes;
  static_assert(Rows % step == 0);
  const int first_row = threadIdx.x / lanes;
  const int first_column = threadIdx.x % lanes;
  const auto visit_all = [&](auto whole) {
#pragma unroll 16
    for (int row = 0; row < Rows; row += step) {
#pragma unroll 16
      for (int column = 0; column < Columns; column += lanes) {
        if (whole.value || (first_row + row < rows && first_column + column < columns)) {
          visit(first_row + row, first_column + column);
        }
      }
    }
  };
  if (rows == Rows && columns == Columns) {
    visit_all(Constant<true>{});
  } else if constexpr (Threads > 32) {
    // Unrolled, so that a GPU has many loads in flight: all of a narrow matrix's tiles may be cut.
    visit_all(Constant<false>{});
  } else {
#pragma unroll 1
    for (int row = first_row; row < rows; row += step) {
#pragma unroll 1
      for (int column = first_column; column < columns; column += lanes) visit(row, column);
    }
  }
}

/// Copies `in`, which is `rows` by `columns`, to `out`, and with `Flip` swaps rows and columns.
template <typename T, bool Flip, int Rows, int Columns, int Threads>
__global__ void __launch_bounds__(Threads)
    move_tiles(long long first_tile, long long rows, long long columns, const T* __restrict__ in,
               long long in_ld, long long in_stride, T* __restrict__ out, long long out_ld,
               long long out_stride) {
  const TilePlace tile = place_tile<Rows, Columns, 8>(first_tile, rows, columns);
  const int height = lesser<long long>(rows - tile.row, Rows);
  const int width = lesser<long long>(columns - tile.column, Columns);
  in += tile.batch * in_stride + tile.row * in_ld + tile.column;
  out += tile.batch * out_stride;

  if constexpr (Flip) {
    // The odd row length puts a column's elements in different banks.
    __shared__ T staged[Rows][Columns + 1];
    out += tile.column * out_ld + tile.row;
    visit_tile<Rows, Columns, Threads>(height, width,
                                       [&](int i, int j) { staged[i][j] = in[i * in_ld + j]; });
    __syncthreads();
    visit_tile<Columns, Rows, Threads>(width, height,
                                       [&](int j, int i) { out[j * out_ld + i] = staged[i][j]; });
  } else {
    out += tile.row * out_ld + tile.column;
    visit_tile<Rows, Columns, Threads>(
        height, width, [&](int i, int j) { out[i * out_ld + j] = in[i * in_ld + j]; });
  }
}
