// How reductions divide their input on each kind of device.
#pragma once

#include <array>
#include <cstddef>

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
};

inline constexpr auto reduce_tunings = std::to_array<ReduceTuning>({
    // NVIDIA H200 through CUDA, 2^28 floats: 4533 GB/s.
    {DeviceClass::gpu, 256, 8, 16, 1, 4096},
    {DeviceClass::vector_cpu, 32, 8, 0, 128, 1024},
    {DeviceClass::scalar_cpu, 1, 64, 0, 512, 1024},
});

}  // namespace crosswarp::kernels
