// The VALUEs of `crosswarp run`: from their text to data that fits a parameter or a variable.
#pragma once

#include <crosswarp/kernel.hpp>
#include <crosswarp/program.hpp>

#include <cstdint>
#include <string>

#include "cli/data.hpp"

namespace crosswarp::cli {

/// What a parameter or a variable is given.
struct Value {
  enum class Kind : std::uint8_t { bytes, array, texture, local, null };

  Kind kind = Kind::bytes;
  HostArray data;
  std::uint64_t local_count = 0;
};

/// These throw std::runtime_error, saying what the type takes and what came. `name` seeds random:N.
Value parameter_value(const Parameter& parameter, const std::string& name, const std::string& text,
                      const DeviceLimits& limits);
/// The first bytes of the variable: all of them, unless it is an array.
HostArray variable_value(const Variable& variable, const std::string& text);

}  // namespace crosswarp::cli
