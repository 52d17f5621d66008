// How scans and selections divide their input on each kind of device.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

/// A chained row reads its input once, and its blocks wait for each other. Any other reads it
/// twice: a first pass adds up the chunk of each block. Nothing here depends on the number of
/// compute units, and so no result does.
struct ScanTuning {
  DeviceClass device;
  bool chained;
  std::size_t threads;
  std::size_t rows;         ///< Of each warp in a tile; a quarter fewer for 8-byte elements.
  std::size_t run_bytes;    ///< Of each thread in a row; zero for one element.
  std::size_t resident;     ///< Blocks on a multiprocessor, which limits their registers.
  std::size_t least_tiles;  ///< Of a block that is not chained, like the next.
  std::size_t most_blocks;

  /// Longer runs of narrow elements would take too many registers.
  std::size_t width_for(std::size_t element_size) const {
    return std::clamp<std::size_t>(run_bytes / element_size, 1, 4);
  }
  std::size_t rows_for(std::size_t element_size) const {
    return element_size == 8 ? rows * 3 / 4 : rows;
  }
  bool suits(const Device& candidate) const {
    return !chained || candidate.capabilities().independent_blocks;
  }
  std::string name() const {
    return row_name({threads, rows, resident, most_blocks}) + (chained ? " chained" : "");
  }
};

inline constexpr auto scan_tunings = std::to_array<ScanTuning>({
    // NVIDIA H200, 2^28 ints: 3181 GB/s through CUDA. The unchained row moves 2701 through OpenCL.
    {DeviceClass::gpu, true, 128, 16, 16, 5, 1, 1},
    {DeviceClass::gpu, true, 256, 12, 16, 3, 1, 1},
    {DeviceClass::gpu, true, 384, 8, 16, 3, 1, 1},
    {DeviceClass::gpu, false, 256, 4, 16, 4, 1, 4096},
    {DeviceClass::vector_cpu, false, 32, 4, 0, 1, 256, 256},
    {DeviceClass::scalar_cpu, false, 1, 16, 0, 1, 2048, 256},
});

/// A GPU's kernel also keeps a tile in shared memory. A CPU's threads only count the matches.
inline constexpr auto select_tunings = std::to_array<ScanTuning>({
    // NVIDIA H200 through CUDA, half of 168 million floats: 2878 GB/s.
    {DeviceClass::gpu, true, 128, 16, 16, 5, 1, 1},
    {DeviceClass::gpu, true, 256, 10, 16, 3, 1, 1},
    {DeviceClass::gpu, false, 256, 4, 16, 4, 1, 4096},
    {DeviceClass::vector_cpu, false, 32, 4, 0, 1, 256, 256},
    {DeviceClass::scalar_cpu, false, 1, 16, 0, 1, 2048, 256},
});

}  // namespace crosswarp::kernels
