// How reductions divide their input on each kind of device.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

/// Each block reduces one chunk, and then a single block reduces their results. Nothing here
/// depends on the number of compute units, and so no result does.
struct ReduceTuning {
  DeviceClass device;
  std::size_t threads;       ///< A power of two, like the next two.
  std::size_t loads;         ///< Of each thread in a round.
  std::size_t load_bytes;    ///< Zero for one element.
  std::size_t least_rounds;  ///< Of a block, which bounds the share of its fixed costs.
  std::size_t most_blocks;   ///< Scratch memory is at most 16 bytes for each.

  std::string name() const { return row_name({threads, loads, most_blocks}); }
};

inline constexpr auto reduce_tunings = std::to_array<ReduceTuning>({
    // NVIDIA H200 through CUDA, 2^28 floats: 4533 GB/s.
    {DeviceClass::gpu, 256, 8, 16, 1, 4096},
    {DeviceClass::gpu, 256, 4, 16, 2, 2048},
    {DeviceClass::vector_cpu, 32, 8, 0, 128, 1024},
    {DeviceClass::vector_cpu, 32, 4, 0, 256, 256},
    {DeviceClass::scalar_cpu, 1, 64, 0, 512, 1024},
    {DeviceClass::scalar_cpu, 1, 16, 0, 2048, 1024},
});

/// How the rows or the columns of a matrix are reduced, and so how GEMV runs.
struct LineTuning {
  DeviceClass device;
  std::size_t threads;
  std::size_t load_bytes;    ///< Where the matrix is aligned to them; zero for one element.
  std::size_t along_loads;   ///< Of each thread in a round along a stored row.
  std::size_t across_loads;  ///< Stored rows that each thread reads in a round across them.
  std::size_t runs;          ///< Of each thread in such a row.
  std::size_t least_blocks;  ///< Lines are cut into parts to make this many,
  std::size_t least_work;    ///< as long as each block still has so many elements.

  std::string name() const { return row_name({threads, along_loads, across_loads, least_blocks}); }
};

inline constexpr auto line_tunings = std::to_array<LineTuning>({
    {DeviceClass::gpu, 256, 16, 4, 4, 1, 2048, 1 << 14},
    {DeviceClass::gpu, 256, 16, 8, 8, 1, 1024, 1 << 14},
    {DeviceClass::gpu, 128, 16, 4, 8, 1, 4096, 1 << 13},
    {DeviceClass::vector_cpu, 32, 0, 4, 4, 32, 64, 1 << 16},
    {DeviceClass::vector_cpu, 32, 0, 8, 8, 32, 64, 1 << 16},
    {DeviceClass::scalar_cpu, 1, 0, 16, 4, 512, 64, 1 << 16},
    {DeviceClass::scalar_cpu, 1, 0, 64, 8, 512, 64, 1 << 16},
});

}  // namespace crosswarp::kernels
