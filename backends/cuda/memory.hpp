// Device memory and pinned host memory on CUDA.
#pragma once

#include "backends/cuda/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::cuda {

std::unique_ptr<Memory> allocate(CUcontext context, std::size_t bytes);
std::unique_ptr<Memory> allocate_pinned(CUcontext context, std::size_t bytes);

/// Throws unless the driver knows `bytes` of memory at the pointer.
std::unique_ptr<Memory> borrow_memory(CUcontext context, void* pointer, std::size_t bytes);

/// Memory that something else owns.
std::unique_ptr<Memory> refer_to(CUdeviceptr address);

/// Whether the driver reaches this host memory directly, and not through a copy of its own.
/// A context must be bound.
bool is_pinned(const void* pointer);

inline CUdeviceptr address_of(Place place) { return place.memory->address + place.offset; }

}  // namespace crosswarp::backend::cuda
