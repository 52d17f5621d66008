// Gives a loop a second form, with a choice between the two at run time.
#include "compiler/targets/cpu/copy_loop.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace crosswarp::compiler::cpu {

llvm::SmallVector<llvm::BasicBlock*> copy_loop(const llvm::Loop& loop, llvm::Value& condition) {
  llvm::BasicBlock* latch = loop.getLoopLatch();
  llvm::Instruction* entrance = loop.getLoopPreheader()->getTerminator();
  llvm::ValueToValueMapTy copy_of;
  llvm::SmallVector<llvm::BasicBlock*> copies(loop.blocks());
  std::iter_swap(llvm::find(copies, latch), &copies.back());
  for (llvm::BasicBlock*& block : copies) {
    llvm::BasicBlock* copy = llvm::CloneBasicBlock(block, copy_of, ".copy", block->getParent());
    copy_of[std::exchange(block, copy)] = copy;
  }
  llvm::remapInstructionsInBlocks(copies, copy_of);
  for (llvm::PHINode& phi : loop.getExitBlock()->phis()) {
    llvm::Value* value = phi.getIncomingValueForBlock(latch);
    phi.addIncoming(copy_of.count(value) ? &*copy_of[value] : value, copies.back());
  }
  llvm::ReplaceInstWithInst(entrance,
                            llvm::BranchInst::Create(copies.front(), loop.getHeader(), &condition));
  return copies;
}

}  // namespace crosswarp::compiler::cpu
