// Fetches the tile that a later block will need.
#pragma once

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// A block with rows touches a line or two in each of many pages, which no processor foresees. So
/// each run of addresses outside a loop gets a prefetch of what it will be a few blocks further on.
void prefetch_tiles(const StepFunction& step);

}  // namespace crosswarp::compiler::cpu
