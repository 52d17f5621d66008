// Code that takes different arguments for different memory, and runs when the launch says so.
#pragma once

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// The buffer argument that a plain load or store goes through, if it surely goes through one.
const llvm::Value* buffer_of(const llvm::Instruction& access, const StepFunction& step);

/// Asks the launch whether its buffers are disjoint.
llvm::Value& test_disjoint(llvm::Instruction& before, const StepFunction& step);

/// Tells LLVM that, within these blocks, accesses through different arguments never overlap.
void assume_disjoint(llvm::ArrayRef<llvm::BasicBlock*> blocks, const StepFunction& step);

/// Gives the whole of a step function that is not cut such a second form.
void add_disjoint_form(const StepFunction& step);

}  // namespace crosswarp::compiler::cpu
