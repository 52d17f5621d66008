// Writes a whole program of OpenCL C around the body of a kernel.
#pragma once

#include "compiler/targets/opencl/kernel_plan.hpp"

namespace crosswarp::compiler::opencl {

/// The code, its entry, and its use of shared memory. `kernel` must be as place_pointers leaves it.
protocol::KernelCode write_kernel(llvm::Function& kernel, const KernelPlan& plan);

}  // namespace crosswarp::compiler::opencl
