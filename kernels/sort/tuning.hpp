// How a radix sort divides its keys on each kind of device.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

struct SortTuning {
  DeviceClass device;
  std::string_view scatter;  ///< The kernel that moves a tile.
  std::size_t threads;
  /// Keys of each thread in a tile, if a key and its value have 4 bytes, up to 8, or more.
  std::array<std::size_t, 3> items;
  std::size_t resident;       ///< Blocks on a multiprocessor, which limits their registers.
  std::size_t count_threads;  ///< Of the two kernels that find where a tile's keys go.
  std::size_t most_chunks;
  std::size_t shared_bytes;  ///< At least what any instance of `scatter` takes.

  bool suits(const Device& candidate) const {
    return shared_bytes <= candidate.limits().max_shared_bytes;
  }
  std::string name() const { return row_name({threads, items[0], resident}); }
};

inline constexpr auto sort_tunings = std::to_array<SortTuning>({
    // NVIDIA H200 through CUDA, 2^28 ints: 53.9 thousand million keys a second.
    {DeviceClass::gpu, "scatter_ranked", 256, {32, 16, 12}, 3, 256, 2048, 43 << 10},
    {DeviceClass::gpu, "scatter_ranked", 256, {24, 16, 12}, 4, 256, 2048, 43 << 10},
    {DeviceClass::gpu, "scatter_ranked", 256, {16, 8, 8}, 5, 256, 2048, 27 << 10},
    {DeviceClass::vector_cpu, "scatter_staged", 32, {2048, 1024, 1024}, 0, 1, 64, 514 << 10},
    {DeviceClass::scalar_cpu, "scatter_staged", 1, {32768, 16384, 8192}, 0, 1, 64, 130 << 10},
    {DeviceClass::scalar_cpu, "scatter_direct", 1, {65536, 65536, 65536}, 0, 1, 64, 0},
});

}  // namespace crosswarp::kernels
