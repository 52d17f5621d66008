// Joins a step function with the loops that call it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "compiler/targets/cpu/schedule.hpp"

namespace llvm {
class Module;
}

namespace crosswarp::compiler::cpu {

/// Links in the scheduler of this name from schedulers.cpp, and inlines the step function into
/// it. It is then the module's only external function, named `entry`. The module takes on the CPU's
/// triple and data layout.
void link_scheduler(llvm::Module& module, llvm::StringRef name, const Plan& plan,
                    llvm::StringRef entry);

}  // namespace crosswarp::compiler::cpu
