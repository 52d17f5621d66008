// Brings control flow into the form that the divergence analysis reads.
#include "compiler/passes/normalise_loops.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/run_passes.hpp"

namespace crosswarp::compiler {

void normalise_loops(llvm::Function& function) {
  llvm::removeUnreachableBlocks(function);
  run_passes(*function.getParent(), "function(lower-switch)");
  llvm::removeUnreachableBlocks(function);
  for (llvm::BasicBlock& block : function) {
    // A second kind of end would keep the paths of a branch from ever meeting again.
    if (llvm::isa<llvm::UnreachableInst>(block.getTerminator())) {
      block.getTerminator()->eraseFromParent();
      llvm::ReturnInst::Create(function.getContext(), &block);
    }
    llvm::ConstantFoldTerminator(&block);
  }
  llvm::removeUnreachableBlocks(function);
  run_passes(*function.getParent(), "function(mergereturn,fix-irreducible,loop-simplify,lcssa)");
}

}  // namespace crosswarp::compiler
