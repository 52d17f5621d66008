// The memory that the process holds.
#pragma once

#include <crosswarp/device.hpp>

#include <cstdint>
#include <optional>
#include <span>

namespace crosswarp::stress {

/// In bytes.
struct Footprint {
  std::int64_t buffers = 0;  ///< Live on all devices.
  std::int64_t heap = 0;     ///< From malloc and new, the drivers' included.
  /// None under a sanitizer, whose own memory grows with the work that it has watched.
  std::optional<std::int64_t> resident;
};

/// First has the pools and the allocator give back what they keep in reserve.
Footprint measure_footprint(std::span<const Device> devices);

}  // namespace crosswarp::stress
