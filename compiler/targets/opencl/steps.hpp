// The stepped form: each thread is a state machine, and support/steps.cl schedules them.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace crosswarp::compiler::opencl {

/// Rewrites `kernel` into a step function without barriers. At each barrier and warp operation it
/// leaves a request in `thread` and returns; it also returns at each of `spin_latches`. Its allocas
/// must keep their contents between steps.
void make_step_function(llvm::Function& kernel, llvm::ArrayRef<llvm::BasicBlock*> spin_latches);

}  // namespace crosswarp::compiler::opencl
