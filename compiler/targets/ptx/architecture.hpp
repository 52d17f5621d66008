// Which of LLVM's NVIDIA processors and PTX versions serves a device.
#pragma once

#include <string>

#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler {

struct PtxArchitecture {
  unsigned device_sm;     ///< 120 for "sm_120".
  unsigned sm;            ///< The newest that both LLVM and the driver know, up to the device's.
  std::string processor;  ///< "sm_90"
  std::string feature;    ///< "+ptx80"
};

/// Whether the target's code may hold inline PTX.
bool understands_ptx(const protocol::Target& target);

/// A target that names no architecture gets sm_75. Throws for a name that is not NVIDIA's.
PtxArchitecture ptx_architecture(const protocol::Target& target);

}  // namespace crosswarp::compiler
