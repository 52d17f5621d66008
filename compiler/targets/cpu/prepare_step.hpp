// The scalar half of the CPU target, which both executors start from.
#pragma once

#include "compiler/targets/cpu/step_function.hpp"
#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler::cpu {

/// Turns a portable kernel into a step function that is yet to be cut. It has only scalar values,
/// no allocas and no arithmetic that traps, and is as normalise_loops leaves it.
StepFunction prepare_step(llvm::Function& kernel, const protocol::BuildRequest& request,
                          unsigned vector_bits);

}  // namespace crosswarp::compiler::cpu
