// Moves a batch of matrices tile by tile, reading and writing along rows.
#include "pack.cuh"
#include "tile_place.cuh"

/// Calls visit(row, column) for this thread's share of the first `rows` by `columns` of a tile.
template <int Tile, int Threads, typename Visit>
__device__ __forceinline__ void visit_tile(int rows, int columns, Visit visit) {
  constexpr int lanes = lesser(Tile, Threads);
  const int first_row = threadIdx.x / lanes;
  const int first_column = threadIdx.x % lanes;
  if (rows == Tile && columns == Tile) {
#pragma unroll 16
    for (int row = 0; row < Tile; row += Threads / lanes) {
#pragma unroll
      for (int column = 0; column < Tile; column += lanes) {
        visit(first_row + row, first_column + column);
      }
    }
  } else {
#pragma unroll 1
    for (int row = first_row; row < rows; row += Threads / lanes) {
#pragma unroll 1
      for (int column = first_column; column < columns; column += lanes) visit(row, column);
    }
  }
}

/// Copies `in`, which is `rows` by `columns`, to `out`, and with `Flip` swaps rows and columns.
template <typename T, bool Flip, int Tile, int Threads>
__global__ void __launch_bounds__(Threads)
    move_tiles(long long first_tile, long long rows, long long columns, const T* __restrict__ in,
               long long in_ld, long long in_stride, T* __restrict__ out, long long out_ld,
               long long out_stride) {
  const TilePlace tile = place_tile<Tile, Tile, 8>(first_tile, rows, columns);
  const int height = lesser<long long>(rows - tile.row, Tile);
  const int width = lesser<long long>(columns - tile.column, Tile);
  in += tile.batch * in_stride + tile.row * in_ld + tile.column;
  out += tile.batch * out_stride;

  if constexpr (Flip) {
    // The odd row length puts a column's elements in different banks.
    __shared__ T staged[Tile][Tile + 1];
    out += tile.column * out_ld + tile.row;
    visit_tile<Tile, Threads>(height, width,
                              [&](int i, int j) { staged[i][j] = in[i * in_ld + j]; });
    __syncthreads();
    visit_tile<Tile, Threads>(width, height,
                              [&](int j, int i) { out[j * out_ld + i] = staged[i][j]; });
  } else {
    out += tile.row * out_ld + tile.column;
    visit_tile<Tile, Threads>(height, width,
                              [&](int i, int j) { out[i * out_ld + j] = in[i * in_ld + j]; });
  }
}
