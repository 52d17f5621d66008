// Turns the step function of a thread into that of a warp.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "compiler/targets/cpu/shape_analysis.hpp"
#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// Adds `cw_step_warp` to the module, and returns the size of a warp's context. `step` has been cut
/// into `slots`, and stays as it is.
std::uint64_t vectorise(const StepFunction& step, const ShapeAnalysis& shapes,
                        llvm::ArrayRef<llvm::Type*> slots, unsigned vector_bits);

}  // namespace crosswarp::compiler::cpu
