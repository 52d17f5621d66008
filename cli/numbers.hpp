// The scalars of device code on the host: their NumPy types, and their bytes to and from text.
#pragma once

#include <crosswarp/types.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "cli/data.hpp"

namespace crosswarp::cli {

std::optional<Scalar> scalar_of(const Dtype& dtype);
/// The scalar that NumPy calls `name`.
std::optional<Scalar> scalar_named(std::string_view name);

bool is_floating(Scalar scalar);

/// Whether `text` is a number of any type.
bool is_number(std::string_view text);

/// Appends the number that `text` spells. Floats round to nearest; integers must be exact. Throws
/// std::runtime_error if the type cannot hold it.
void append_parsed(std::string& bytes, Scalar scalar, std::string_view text);

/// Appends `value`: rounded for a float, and a whole number wrapped to fit for an integer.
void append_number(std::string& bytes, Scalar scalar, double value);

/// The value of a floating-point number's bytes.
double load_floating(Scalar scalar, const char* bytes);

std::string format_number(Scalar scalar, const char* bytes);

}  // namespace crosswarp::cli
