// What follows from a flavour of OpenCL C.
#pragma once

#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler::opencl {

/// Whether the device is known to be a GPU. Its warps are real, so they exchange values without the
/// rest of the block. It has a clock, and its division does not trap.
constexpr bool is_gpu(protocol::OpenclFlavour flavour) {
  return flavour == protocol::OpenclFlavour::nvidia || flavour == protocol::OpenclFlavour::amd;
}

}  // namespace crosswarp::compiler::opencl
