// Queues on CUDA, which are streams.
#pragma once

#include "backends/cuda/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::cuda {

std::unique_ptr<Queue> create_queue(CUcontext context);

/// Throws if the stream is another context's.
std::unique_ptr<Queue> borrow_queue(CUcontext context, CUstream stream);

}  // namespace crosswarp::backend::cuda
