// What the parts of the OpenCL target need to know of the kernel that they work on.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/form.hpp"

namespace crosswarp::compiler::opencl {

struct KernelPlan {
  protocol::OpenclFlavour flavour;
  Form form;
  std::array<std::uint32_t, 3> block;

  std::uint32_t threads() const { return block[0] * block[1] * block[2]; }
  /// The threads, and the lanes that the last warp lacks.
  std::uint32_t lanes() const { return (threads() + warp_size - 1) / warp_size * warp_size; }
};

}  // namespace crosswarp::compiler::opencl
