// What the parts of the OpenCL target need to know of the kernel that they work on.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/form.hpp"

namespace crosswarp::compiler::opencl {

/// On shared memory that has so many bytes for each lane, and then a word, if the block is open.
inline constexpr const char* lane_bytes_attribute = "lane-bytes";

struct KernelPlan {
  protocol::OpenclFlavour flavour;
  Form form;
  /// Without one, the text takes its shape from the macros CW_BLOCK_X, CW_BLOCK_Y and CW_BLOCK_Z,
  /// and the sizes that are reported with it are those for one thread.
  std::optional<std::array<std::uint32_t, 3>> block;

  std::uint32_t threads() const { return block ? (*block)[0] * (*block)[1] * (*block)[2] : 1; }
  /// The threads, and the lanes that the last warp lacks.
  std::uint32_t lanes() const { return (threads() + warp_size - 1) / warp_size * warp_size; }
};

}  // namespace crosswarp::compiler::opencl
