// Buffers and pinned host memory on OpenCL.
#pragma once

#include "backends/opencl/description.hpp"

namespace crosswarp::backend::opencl {

/// A cl_mem. Where the device has `device_addresses` it lies in shared virtual memory.
std::unique_ptr<Memory> allocate(const Context& context, std::size_t bytes);
std::unique_ptr<Memory> allocate_pinned(const Context& context, std::size_t bytes);

/// Throws unless the buffer is this context's, and holds `bytes`.
std::unique_ptr<Memory> borrow_memory(const Context& context, cl_mem buffer, std::size_t bytes);

inline cl_mem buffer_of(Place place) {
  return place.memory != nullptr ? static_cast<cl_mem>(place.memory->native) : nullptr;
}

}  // namespace crosswarp::backend::opencl
