// The block shapes that a bundled kernel gets CPU code for, when its author names none.
#pragma once

#include <crosswarp/dim3.hpp>

#include <vector>

#include "core/source.hpp"

namespace crosswarp::core::bundle {

/// The usual shapes with as many dimensions as the kernel reads of threadIdx, and the one that its
/// __launch_bounds__ suggest. They may exceed those bounds.
std::vector<Dim3> common_blocks(const SourceKernel& kernel);

}  // namespace crosswarp::core::bundle
