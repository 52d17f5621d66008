// When two floats count as the same result, for `crosswarp run --device all` and for tuning.
#pragma once

#include <crosswarp/types.hpp>

#include <algorithm>
#include <cmath>

namespace crosswarp::data {

/// Zero for a type that must match exactly.
constexpr double default_tolerance(Scalar scalar) {
  switch (scalar) {
    case Scalar::bf16: return 2e-2;
    case Scalar::f16: return 2e-3;
    case Scalar::f32: return 1e-4;
    case Scalar::f64: return 1e-11;
    default: return 0;
  }
}

/// The tolerance is relative to the largest of the two and of their array's `typical` magnitude,
/// because a sum that cancels keeps its terms' errors.
inline bool nearly_equal(double left, double right, double tolerance, double typical) {
  if (left == right || (std::isnan(left) && std::isnan(right))) return true;
  return std::isfinite(left) && std::isfinite(right) &&
         std::abs(left - right) <= tolerance * std::max({std::abs(left), std::abs(right), typical});
}

}  // namespace crosswarp::data
