// Converting a number to the type of a kernel's parameter.
#pragma once

#include <crosswarp/types.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace crosswarp::core {

/// A number's bytes are the low ones of `bits`, and the rest are zero.
struct Number {
  Scalar scalar;
  std::uint64_t bits;
};

/// The bits of the same number as a `wanted`, if it is one. Only double to float may round.
std::optional<std::uint64_t> convert(Number number, Scalar wanted);

/// "2.5", "-1"
std::string spell_number(Number number);

}  // namespace crosswarp::core
