// Turns the primitives into OpenCL's builtins and the functions in support/.
#pragma once

#include "compiler/targets/opencl/kernel_plan.hpp"

namespace crosswarp::compiler::opencl {

/// The kernel must already have the plan's form. May add a shared array for exchanging values.
void lower_primitives(llvm::Function& kernel, const KernelPlan& plan);

}  // namespace crosswarp::compiler::opencl
