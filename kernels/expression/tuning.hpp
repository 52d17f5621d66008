// How the kernels of expressions divide their elements on each kind of device.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

/// Each block takes one chunk, a round at a time. See Round in reduce/chunk.cuh.
struct ExpressionTuning {
  DeviceClass device;
  std::size_t threads;       ///< A power of two, like the next two.
  std::size_t loads;         ///< Of each thread, from each operand, in a round.
  std::size_t load_bytes;    ///< Of the widest operand. Zero for one element.
  std::size_t least_rounds;  ///< Of a block, which bounds the share of its fixed costs.
  std::size_t most_blocks;
  /// From this size on a result would not stay in the caches, and is written past them, which saves
  /// reading its old contents. Zero for never.
  std::size_t streamed_bytes = 0;
};

/// A longer formula takes one load a round. It has enough to do, and each further copy of it would
/// only cost time to compile.
inline constexpr std::size_t longest_unrolled_formula = 24;

inline constexpr auto assign_tunings = std::to_array<ExpressionTuning>({
    // NVIDIA H200 through CUDA, three inputs of 2^27 floats: 4453 GB/s.
    {DeviceClass::gpu, 256, 1, 16, 1, 1 << 21},
    {DeviceClass::vector_cpu, 32, 1, 0, 512, 4096, 32 << 20},
    {DeviceClass::scalar_cpu, 1, 16, 0, 1024, 4096},
});

inline constexpr auto fused_reduce_tunings = std::to_array<ExpressionTuning>({
    // NVIDIA H200 through CUDA, two inputs of 2^27 floats: 4380 GB/s.
    {DeviceClass::gpu, 256, 2, 16, 4, 4096},
    {DeviceClass::vector_cpu, 32, 2, 0, 512, 1024},
    {DeviceClass::scalar_cpu, 1, 16, 0, 2048, 1024},
});

}  // namespace crosswarp::kernels
