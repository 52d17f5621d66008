// Gives each block of a one-dimensional grid a tile of one matrix in a batch.
#pragma once

#include "pack.cuh"

struct TilePlace {
  long long batch;
  long long row;
  long long column;
};

/// The corner of this block's tile. A launch covers the tiles from `first_tile` on, since there may
/// be more of them than one grid holds.
///
/// Tiles are numbered down bands of `Band` tile rows, so that the blocks that run at one time cover
/// a patch whose rows and columns stay in the cache.
template <int TileRows, int TileColumns, int Band>
__device__ __forceinline__ TilePlace place_tile(long long first_tile, long long rows,
                                                long long columns) {
  using Count = unsigned long long;
  const Count down = (Count(rows) + TileRows - 1) / TileRows;
  const Count across = (Count(columns) + TileColumns - 1) / TileColumns;
  const Count number = first_tile + blockIdx.x;
  const Count batch = number / (down * across);
  const Count in_matrix = number - batch * down * across;
  const Count band_top = in_matrix / (Band * across) * Band;
  const Count in_band = in_matrix - band_top * across;
  const Count height = Band == 1 ? 1 : lesser<Count>(Band, down - band_top);
  const Count column = in_band / height;
  const Count row = band_top + in_band - column * height;
  return {(long long)batch, (long long)row * TileRows, (long long)column * TileColumns};
}
