// Host memory as device memory.
#pragma once

#include <cstddef>
#include <memory>

#include "core/backend.hpp"

namespace crosswarp::backend::cpu {

/// These are padded on both sides, and throw Error (out_of_memory).
std::unique_ptr<Memory> allocate_memory(std::size_t bytes);
/// Page-aligned, and backed only where it is touched.
std::unique_ptr<Memory> allocate_arena(std::size_t bytes);

std::unique_ptr<Memory> wrap_memory(void* start);

inline std::byte* pointer_to(Place place) {
  return static_cast<std::byte*>(place.memory->native) + place.offset;
}

}  // namespace crosswarp::backend::cpu
