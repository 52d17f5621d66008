// How much of a device a kernel's blocks can fill.
#pragma once

#include <crosswarp/dim3.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace crosswarp::inline v0 {

/// What a compute unit runs out of first.
enum class Resource : std::uint8_t { threads, blocks, registers, shared_memory, other };

/// "shared memory".
CROSSWARP_API std::string_view name_of(Resource resource);

/// What one compute unit holds at a time. A unit is a GPU's multiprocessor, or a CPU's worker.
struct Occupancy {
  /// The share of the unit's warps that are resident.
  double fraction() const { return max_warps == 0 ? 0 : static_cast<double>(warps) / max_warps; }

  /// The units that get none of a grid's blocks.
  std::uint32_t idle_units(Dim3 grid) const {
    if (blocks == 0) return compute_units;
    if (grid.volume() >= compute_units) return 0;
    return compute_units - static_cast<std::uint32_t>(grid.volume());
  }

  /// How many times a grid fills the device. Zero if no block fits.
  double waves(Dim3 grid) const {
    return blocks == 0 ? 0 : static_cast<double>(grid.volume()) / blocks / compute_units;
  }

  std::uint32_t blocks = 0;  ///< Zero if not even one fits.
  std::uint32_t warps = 0;
  std::uint32_t threads = 0;
  std::uint32_t max_warps = 0;
  Resource limited_by = Resource::threads;
  std::uint32_t registers = 0;   ///< Of a thread; zero if the driver does not tell.
  std::size_t shared_bytes = 0;  ///< Of a block: static and dynamic.
  std::uint32_t compute_units = 1;
  /// False where the driver hides a kernel's registers or a unit's size, as OpenCL does for GPUs.
  bool exact = true;
};

}  // namespace crosswarp::inline v0
