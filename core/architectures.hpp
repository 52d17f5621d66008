// What a compute unit of each known GPU holds, and what follows: occupancy and peak rates.
#pragma once

#include <crosswarp/occupancy.hpp>

#include "core/backend.hpp"

namespace crosswarp::core {

/// The limits of a unit of "sm_90" and its like; all zero for an architecture that is not known.
backend::UnitLimits unit_limits_of(std::string_view architecture);

/// Adds to a driver's clock and bandwidth what the device's architecture implies.
Hardware derive_hardware(const DeviceInfo& info, Hardware from_driver);

/// What a block asks of a unit.
struct BlockNeeds {
  std::uint32_t threads = 1;
  std::uint32_t registers = 0;  ///< Of a thread.
  std::size_t shared_bytes = 0;
};

/// How many such blocks fit, and why no more do. Registers are handed out by NVIDIA's rules.
std::pair<std::uint32_t, Resource> fit_blocks(const backend::UnitLimits& unit,
                                              const BlockNeeds& block);

}  // namespace crosswarp::core
