// Leaves reducible control flow in which every path returns.
#include "compiler/passes/normalise_control_flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/run_passes.hpp"

namespace crosswarp::compiler {
namespace {

/// A default that cannot be taken would otherwise look like a way for some threads to leave.
void drop_impossible_default(llvm::SwitchInst& choice) {
  llvm::BasicBlock* impossible = choice.getDefaultDest();
  if (!llvm::isa<llvm::UnreachableInst>(impossible->front()) || choice.getNumCases() == 0) return;
  choice.setDefaultDest(choice.case_begin()->getCaseSuccessor());
  choice.removeCase(choice.case_begin());
}

bool is_irreducible(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&kernel);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops);
}

}  // namespace

void normalise_control_flow(llvm::Function& kernel) {
  for (llvm::BasicBlock& block : kernel) {
    if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator())) {
      drop_impossible_default(*choice);
    }
  }
  llvm::EliminateUnreachableBlocks(kernel);
  for (llvm::BasicBlock& block : kernel) {
    if (!llvm::isa<llvm::UnreachableInst>(block.getTerminator())) continue;
    llvm::ReplaceInstWithInst(block.getTerminator(), llvm::ReturnInst::Create(kernel.getContext()));
  }
  if (is_irreducible(kernel))
    run_passes(*kernel.getParent(), "function(lower-switch,fix-irreducible)");
}

}  // namespace crosswarp::compiler
