// The tile in which each kind of device transposes.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

struct TransposeTuning {
  DeviceClass device;
  std::size_t threads;
  std::size_t tile;       ///< The edge for elements of up to 4 bytes.
  std::size_t wide_tile;  ///< For wider ones. Either must fit in 32 KiB of shared memory.

  std::string name() const { return row_name({threads, tile}); }
};

inline constexpr auto transpose_tunings = std::to_array<TransposeTuning>({
    // NVIDIA H200 through CUDA, 8192 by 8192 floats: 3786 GB/s, where a plain copy moves 4216.
    {DeviceClass::gpu, 256, 64, 32},
    {DeviceClass::gpu, 256, 32, 32},
    {DeviceClass::vector_cpu, 32, 32, 32},
    {DeviceClass::vector_cpu, 32, 64, 32},
    {DeviceClass::scalar_cpu, 1, 16, 16},
    {DeviceClass::scalar_cpu, 1, 32, 16},
});

}  // namespace crosswarp::kernels
