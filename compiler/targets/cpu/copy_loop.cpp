// Gives a loop a second form, with a choice between the two at run time.
#include "compiler/targets/cpu/copy_loop.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace crosswarp::compiler::cpu {

llvm::BasicBlock& copy_loop(const llvm::Loop& loop, llvm::Value& condition) {
  llvm::BasicBlock* body = loop.getHeader();
  llvm::Instruction* entrance = loop.getLoopPreheader()->getTerminator();
  llvm::ValueToValueMapTy copies;
  llvm::BasicBlock* copy = llvm::CloneBasicBlock(body, copies, ".copy", body->getParent());
  copies[body] = copy;
  llvm::remapInstructionsInBlocks({copy}, copies);
  for (llvm::PHINode& phi : loop.getExitBlock()->phis()) {
    llvm::Value* value = phi.getIncomingValueForBlock(body);
    phi.addIncoming(copies.count(value) ? &*copies[value] : value, copy);
  }
  llvm::ReplaceInstWithInst(entrance, llvm::BranchInst::Create(copy, body, &condition));
  return *copy;
}

}  // namespace crosswarp::compiler::cpu
