// The stepped form: each thread is a state machine, and support/steps.cl schedules them.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace crosswarp::compiler::opencl {

/// Rewrites `kernel` into a step function without barriers. At each barrier and warp operation it
/// leaves a request in `thread` and returns; it also returns before each of `yields`. Its allocas
/// must keep their contents between steps.
void make_step_function(llvm::Function& kernel, llvm::ArrayRef<llvm::Instruction*> yields);

}  // namespace crosswarp::compiler::opencl
