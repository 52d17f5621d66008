// Finds the kernels that are faster one thread after another than as warps.
#pragma once

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// Whether the threads of `step` have no dealings with each other, and are so few, or do so little
/// with records that lie so far apart, that gathering them into vectors costs more than it gains.
bool is_faster_without_warps(const StepFunction& step);

}  // namespace crosswarp::compiler::cpu
