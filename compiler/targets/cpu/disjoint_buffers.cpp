// Code that takes different arguments for different memory, and runs when the launch says so.
#include "compiler/targets/cpu/disjoint_buffers.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler::cpu {

const llvm::Value* buffer_of(const llvm::Instruction& access, const StepFunction& step) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  if (!address || access.isVolatile() || access.isAtomic()) return nullptr;
  const auto* root = llvm::dyn_cast<llvm::LoadInst>(llvm::getUnderlyingObject(address));
  const bool is_argument =
      root && root->hasMetadata(llvm::LLVMContext::MD_invariant_load) &&
      llvm::getUnderlyingObject(root->getPointerOperand()) == step[step_arguments];
  return is_argument ? root : nullptr;
}

llvm::Value& test_disjoint(llvm::Instruction& before, const StepFunction& step) {
  llvm::IRBuilder<> builder(&before);
  llvm::Value* flag = builder.CreateConstGEP1_64(builder.getInt8Ty(), step[step_launch],
                                                 offsetof(protocol::CpuLaunch, disjoint));
  return *builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), flag));
}

void assume_disjoint(llvm::ArrayRef<llvm::BasicBlock*> blocks, const StepFunction& step) {
  llvm::MapVector<const llvm::Value*, llvm::SmallVector<llvm::Instruction*>> accesses;
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::Instruction& access : *block) {
      if (const llvm::Value* buffer = buffer_of(access, step)) accesses[buffer].push_back(&access);
    }
  }
  llvm::LLVMContext& context = step.function->getContext();
  llvm::MDBuilder builder(context);
  llvm::MDNode* domain = builder.createAnonymousAliasScopeDomain();
  // One of two accesses naming the other's scope is enough.
  llvm::SmallVector<llvm::Metadata*> earlier;
  for (const auto& [buffer, its_accesses] : accesses) {
    llvm::Metadata* scope = builder.createAnonymousAliasScope(domain);
    for (llvm::Instruction* access : its_accesses) {
      access->setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(context, scope));
      access->setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(context, earlier));
    }
    earlier.push_back(scope);
  }
}

void add_disjoint_form(const StepFunction& step) {
  llvm::Function& function = *step.function;
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::BasicBlock* first = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::ValueToValueMapTy copy_of;
  llvm::SmallVector<llvm::BasicBlock*> copies;
  for (llvm::BasicBlock* block :
       llvm::to_vector(llvm::make_pointer_range(llvm::drop_begin(function)))) {
    copy_of[block] =
        copies.emplace_back(llvm::CloneBasicBlock(block, copy_of, ".disjoint", &function));
  }
  llvm::remapInstructionsInBlocks(copies, copy_of);
  assume_disjoint(copies, step);

  llvm::Instruction* entrance = entry.getTerminator();
  llvm::IRBuilder<>(entrance).CreateCondBr(&test_disjoint(*entrance, step), copies.front(), first);
  entrance->eraseFromParent();
}

}  // namespace crosswarp::compiler::cpu
