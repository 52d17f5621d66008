// Connects a kernel's marked accesses to the check device.
#include "compiler/targets/cpu/call_checker.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/mark_accesses.hpp"
#include "compiler/passes/spin_loops.hpp"

namespace crosswarp::compiler::cpu {
namespace {

std::vector<llvm::CallInst*> marks_in(llvm::Function& function) {
  std::vector<llvm::CallInst*> marks;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call && call->getCalledOperand()->getName() == check_function) marks.push_back(call);
  }
  return marks;
}

std::vector<llvm::BasicBlock*> find_spin_loops_without_marks(llvm::Function& function) {
  llvm::ValueToValueMapTy copies;
  llvm::Function* unmarked = llvm::CloneFunction(&function, copies);
  for (llvm::CallInst* mark : marks_in(*unmarked)) {
    mark->replaceAllUsesWith(mark->getArgOperand(0));
    mark->eraseFromParent();
  }
  const std::vector<llvm::BasicBlock*> copied_latches = find_spin_loops(*unmarked);
  std::vector<llvm::BasicBlock*> latches;
  for (llvm::BasicBlock& block : function) {
    if (llvm::is_contained(copied_latches, &*copies[&block])) latches.push_back(&block);
  }
  unmarked->eraseFromParent();
  return latches;
}

}  // namespace

std::vector<llvm::BasicBlock*> call_checker(const StepFunction& step) {
  std::vector<llvm::BasicBlock*> latches = find_spin_loops_without_marks(*step.function);
  for (llvm::CallInst* mark : marks_in(*step.function)) {
    llvm::IRBuilder<> builder(mark);
    llvm::SmallVector<llvm::Value*> operands{step[step_launch]};
    llvm::append_range(operands, mark->args());
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* operand : operands) types.push_back(operand->getType());
    llvm::Value* checker = builder.CreateLoad(
        builder.getPtrTy(), builder.CreateConstGEP1_64(builder.getInt8Ty(), step[step_launch],
                                                       offsetof(protocol::CheckedLaunch, check)));
    mark->replaceAllUsesWith(builder.CreateCall(
        llvm::FunctionType::get(mark->getType(), types, false), checker, operands));
    mark->eraseFromParent();
  }
  return latches;
}

}  // namespace crosswarp::compiler::cpu
