// The targets that a bundle is compiled for, and which of them serves a device.
#pragma once

#include <string>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace crosswarp::core::bundle {

/// The targets for names such as "cpu" and "sm_80", older architectures first. No names stand for
/// every backend. Throws, saying what is on offer, for a name that is not known.
std::vector<protocol::Target> targets_named(const std::vector<std::string>& names);

/// "x86-64-v3", "sm_90", "opencl-amd".
std::string name_of(const protocol::Target& target);
/// With what else tells it apart: "opencl-nvidia for sm_80".
std::string describe(const protocol::Target& target);

/// 3 for "x86-64-v3", and 90 for "sm_90a".
unsigned generation_of(const protocol::Target& target);

/// Whether code for `built` runs on a device.
bool serves(const protocol::Target& built, const protocol::Target& device);
/// Of two targets that serve a device, whether the first makes more of it.
bool is_better(const protocol::Target& first, const protocol::Target& second);

}  // namespace crosswarp::core::bundle
