// Whether two devices left the same results.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/bound_arguments.hpp"

namespace crosswarp::cli {

/// A sentence for each array of `results` that differs from its namesake in `reference`.
///
/// Integers must be equal. Floats may differ by `tolerance`, or by a default for their type, times
/// the larger of their own magnitude and the array's median one: a sum that cancels keeps the
/// rounding errors of its terms.
std::vector<std::string> differences(const std::vector<Result>& results,
                                     const std::vector<Result>& reference,
                                     std::optional<double> tolerance);

}  // namespace crosswarp::cli
