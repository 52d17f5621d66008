// Keeps `out[i] += ...` in a register while its loop runs.
#pragma once

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// Gives each loop that updates one element of a buffer a second form, which takes different
/// arguments for different memory. It runs when the launch says that they are. `step` must be as
/// normalise_loops leaves it, and stays so.
void promote_sums(const StepFunction& step);

}  // namespace crosswarp::compiler::cpu
