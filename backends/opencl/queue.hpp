// Queues on OpenCL, which are in-order command queues.
#pragma once

#include "backends/opencl/description.hpp"

namespace crosswarp::backend::opencl {

std::unique_ptr<Queue> create_queue(const Context& context);

/// Throws unless the queue is in order, and this context's and device's.
std::unique_ptr<Queue> borrow_queue(const Context& context, cl_command_queue queue);

}  // namespace crosswarp::backend::opencl
