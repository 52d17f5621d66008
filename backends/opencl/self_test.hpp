// Finding out whether a driver really has the warp operations that it appears to have.
#pragma once

#include "core/backend.hpp"

namespace crosswarp::backend::opencl {

/// Whether code for `target` builds on the device, and shuffles and votes as CUDA does. The verdict
/// is cached under `identity`, which names the device and its driver.
bool passes_self_test(Device& device, const protocol::Target& target, const std::string& identity);

}  // namespace crosswarp::backend::opencl
