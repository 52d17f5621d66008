// What --device means.
#pragma once

#include <crosswarp/device.hpp>

#include <string>
#include <vector>

namespace crosswarp::cli {

/// Every device for "all"; otherwise the one that Device::select gives.
inline std::vector<Device> choose_devices(const std::string& spec) {
  return spec == "all" ? devices() : std::vector{Device::select(spec)};
}

}  // namespace crosswarp::cli
