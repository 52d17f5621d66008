// Connects a kernel's marked accesses to the check device.
#pragma once

#include <vector>

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// Turns the marks into calls through protocol::CheckedLaunch. Gives the latches of the spin loops,
/// which cannot be told afterwards.
std::vector<llvm::BasicBlock*> call_checker(const StepFunction& step);

}  // namespace crosswarp::compiler::cpu
