// Reading the environment, and telling when cw::configure has changed the settings.
#pragma once

#include <crosswarp/configure.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace crosswarp::core {

/// Never zero, and different after each call of cw::configure.
std::uint64_t configuration_version();

/// An environment variable. One that is empty counts as unset.
std::optional<std::string> environment(const char* name);

}  // namespace crosswarp::core
