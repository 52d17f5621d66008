// The settings in force: those of cw::configure, else the environment's.
#pragma once

#include <crosswarp/configure.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace crosswarp::core {

Configuration configuration();
/// Never zero, and different after each call of cw::configure.
std::uint64_t configuration_version();

/// An environment variable. One that is empty counts as unset.
std::optional<std::string> environment(const char* name);

}  // namespace crosswarp::core
