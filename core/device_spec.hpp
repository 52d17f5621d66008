// The text that names a device: `cuda:1,opencl:amd,cpu/threads=4`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/backend.hpp"

namespace crosswarp::core {

/// One choice in a list of preferences.
struct DeviceSpec {
  std::string family;    ///< A backend or "gpu", in lower case.
  std::string selector;  ///< What follows the colon, in lower case.
  backend::Options options;

  /// Whether the selector is empty, the device's index, or part of its vendor, platform or name.
  bool selects(std::size_t index, const DeviceInfo& info) const;
  /// Whether the selector is part of the platform's name.
  bool names_platform(const DeviceInfo& info) const;
};

/// Throws Error (invalid_argument) for text that is not such a list.
std::vector<DeviceSpec> parse_device_specs(std::string_view text);

/// "/isa=avx2/threads=4"
std::string spell_options(const backend::Options& options);

}  // namespace crosswarp::core
