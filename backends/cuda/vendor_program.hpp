// Programs that NVRTC compiles, in place of crosswarp-cc.
#pragma once

#include "backends/cuda/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::cuda {

std::unique_ptr<VendorProgram> compile_vendor_program(CUcontext context,
                                                      const protocol::ParseRequest& request,
                                                      unsigned compute_capability,
                                                      std::size_t max_shared_bytes);

}  // namespace crosswarp::backend::cuda
