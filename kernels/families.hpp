// What each family of primitives offers to `crosswarp tune`.
#pragma once

#include <vector>

#include "kernels/tunable.hpp"

namespace crosswarp::kernels {

std::vector<Tunable> histogram_tunables(const Device& device);
std::vector<Tunable> line_tunables(const Device& device);
std::vector<Tunable> reduce_tunables(const Device& device);
std::vector<Tunable> scan_tunables(const Device& device);
std::vector<Tunable> sort_tunables(const Device& device);
std::vector<Tunable> transpose_tunables(const Device& device);

}  // namespace crosswarp::kernels
