// Compiling CUDA C++ with NVRTC, which needs no driver.
#pragma once

#include <string>

#include "core/compiler_protocol.hpp"

namespace crosswarp::backend::cuda {

/// What the code will run on.
struct NvrtcTarget {
  int cuda_version = 0;             ///< The driver's: 12040 is 12.4.
  unsigned compute_capability = 0;  ///< 90 is sm_90.
};

struct NvrtcOutput {
  std::string ptx;
  std::string cubin;            ///< Empty if the GPU is newer than NVRTC.
  std::string instance_symbol;  ///< Of the request's `instance`, if it has one.
  std::string warnings;
};

/// Throws CompileError for the source's errors, and Error if NVRTC is not installed.
NvrtcOutput compile_with_nvrtc(const protocol::ParseRequest& request, NvrtcTarget target);

}  // namespace crosswarp::backend::cuda
