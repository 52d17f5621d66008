// Gives private arrays their place in the arena.
#pragma once

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// Metadata on the stores to an interleaved array. Only estimates of speed may rely on it.
inline constexpr llvm::StringLiteral private_store_mark = "cw.private_store";

/// Replaces every alloca, so that arrays outlast barriers and need no stack. With `interleave`, the
/// copies of a warp's lanes alternate element by element where that is possible, which makes an
/// access at a uniform index one vector access.
void place_private_arrays(StepFunction& step, bool interleave);

}  // namespace crosswarp::compiler::cpu
