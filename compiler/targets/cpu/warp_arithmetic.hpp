// Instructions without side effects, for a whole warp.
#pragma once

#include "compiler/targets/cpu/warp_builder.hpp"

namespace crosswarp::compiler::cpu {

/// Computes `instruction` in the form that `shape` calls for: a scalar for each run, a vector, or
/// both. With `needs_check`, the result is intact only if no run wrapped around here.
Lanes emit_arithmetic(WarpBuilder& builder, const llvm::Instruction& instruction,
                      llvm::ArrayRef<Lanes> operands, const LaneShape& shape, bool needs_check);

}  // namespace crosswarp::compiler::cpu
