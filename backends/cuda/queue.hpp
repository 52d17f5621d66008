// Queues on CUDA, which are streams.
#pragma once

#include "backends/cuda/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::cuda {

std::unique_ptr<Queue> create_queue(CUcontext context);

/// Throws if the stream is another context's.
std::unique_ptr<Queue> borrow_queue(CUcontext context, CUstream stream);

std::unique_ptr<Graph> make_graph(CUcontext context, const std::function<void(Queue&)>& commands,
                                  bool uses_blas);

}  // namespace crosswarp::backend::cuda
