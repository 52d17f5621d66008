// Gives a loop counter that trails another one its own increment.
#include "compiler/targets/opencl/own_counters.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace crosswarp::compiler::opencl {

void own_counters(llvm::Function& kernel) {
  llvm::DominatorTree dominators(kernel);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(kernel);
  const llvm::TargetLibraryInfoImpl no_library{llvm::Triple(kernel.getParent()->getTargetTriple())};
  llvm::TargetLibraryInfo library(no_library);
  llvm::ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);

  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::BasicBlock* const latch = loop->getLoopLatch();
    if (latch == nullptr) continue;
    for (llvm::PHINode& trailing : loop->getHeader()->phis()) {
      const auto* leading = llvm::dyn_cast<llvm::PHINode>(trailing.getIncomingValueForBlock(latch));
      if (leading == nullptr || leading->getParent() != loop->getHeader() ||
          !evolution.isSCEVable(trailing.getType())) {
        continue;
      }
      const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&trailing));
      if (counter == nullptr || counter->getLoop() != loop) continue;
      const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(counter->getStepRecurrence(evolution));
      if (step == nullptr) continue;
      llvm::IRBuilder<> builder(latch->getTerminator());
      trailing.setIncomingValueForBlock(latch,
                                        trailing.getType()->isPointerTy()
                                            ? builder.CreatePtrAdd(&trailing, step->getValue())
                                            : builder.CreateAdd(&trailing, step->getValue()));
    }
  }
}

}  // namespace crosswarp::compiler::opencl
