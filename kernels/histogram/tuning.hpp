// How a histogram divides its input on each kind of device.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

struct HistogramTuning {
  DeviceClass device;
  std::size_t threads;
  std::size_t loads;         ///< Of each thread in a round.
  std::size_t load_bytes;    ///< Zero for one element.
  std::size_t least_rounds;  ///< Of a block.
  std::size_t blocks_per_unit;

  std::string name() const { return row_name({threads, loads, blocks_per_unit}); }
};

inline constexpr auto histogram_tunings = std::to_array<HistogramTuning>({
    // NVIDIA H200 through CUDA, 168 million floats in 256 bins: 4194 GB/s.
    {DeviceClass::gpu, 256, 4, 16, 2, 8},
    {DeviceClass::gpu, 256, 4, 16, 2, 16},
    {DeviceClass::gpu, 256, 2, 16, 4, 32},
    {DeviceClass::vector_cpu, 32, 8, 0, 128, 4},
    {DeviceClass::vector_cpu, 32, 32, 0, 32, 4},
    {DeviceClass::scalar_cpu, 1, 256, 0, 128, 4},
    {DeviceClass::scalar_cpu, 1, 1024, 0, 32, 4},
});

}  // namespace crosswarp::kernels
