// Keeps a kernel clear of two faults in the way PoCL 5 makes loops of what lies between barriers.
#include "compiler/targets/opencl/guard_regions.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/divergence.hpp"
#include "compiler/passes/normalise_loops.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/patterns.hpp"

namespace crosswarp::compiler::opencl {
namespace {

bool has_meeting(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [](const llvm::Instruction& instruction) {
    return is_barrier(instruction) || is_warp_operation(instruction);
  });
}

/// Whether a meeting lies between a branch and `join`, where its sides come together.
bool follows_conditional_meeting(const llvm::BasicBlock& join, const ControlDivergence& control) {
  if (!join.hasNPredecessorsOrMore(2) || control.loops().isLoopHeader(&join)) return false;
  llvm::df_iterator_default_set<const llvm::BasicBlock*> seen;
  seen.insert(control.dominators().getNode(&join)->getIDom()->getBlock());
  return llvm::any_of(
      llvm::inverse_depth_first_ext(&join, seen),
      [&](const llvm::BasicBlock* block) { return block != &join && has_meeting(*block); });
}

/// The driver crashes on a phi there, and leaves volatile memory alone.
void pass_through_memory(llvm::PHINode& phi) {
  llvm::Type* type = phi.getType();
  if (!type->isIntegerTy() && !type->isFloatingPointTy()) return;
  llvm::IRBuilder<> builder(&phi.getFunction()->getEntryBlock().front());
  llvm::Type* stored = type->isIntegerTy() ? builder.getInt64Ty() : type;
  if (type->getScalarSizeInBits() > 64) return;
  llvm::AllocaInst* place = builder.CreateAlloca(stored, nullptr, phi.getName());
  for (const llvm::Use& incoming : phi.incoming_values()) {
    builder.SetInsertPoint(phi.getIncomingBlock(incoming)->getTerminator());
    builder.CreateStore(builder.CreateZExtOrBitCast(incoming, stored), place, true);
  }
  builder.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
  phi.replaceAllUsesWith(
      builder.CreateTruncOrBitCast(builder.CreateLoad(stored, place, true), type));
  phi.eraseFromParent();
}

/// The driver puts barriers of its own into an inner loop that all threads leave together, even if
/// some have left the loop around it. This test seems to differ by thread, and never does.
void seem_divergent(llvm::BranchInst& exit) {
  llvm::IRBuilder<> builder(&exit);
  llvm::Value* never = call_c(builder, builder.getInt32Ty(), "((uint)get_local_id(0) >> 16)");
  exit.setCondition(builder.CreateXor(exit.getCondition(), builder.CreateIsNotNull(never)));
}

bool is_in_divergent_loop(const llvm::Loop& loop, const ControlDivergence& control) {
  const llvm::Loop* outer = loop.getParentLoop();
  return outer && (control.is_divergent(*outer) || is_in_divergent_loop(*outer, control));
}

}  // namespace

void guard_regions(llvm::Function& kernel) {
  if (llvm::none_of(kernel, has_meeting)) return;
  normalise_loops(kernel);
  const BlockUniformity uniformity(kernel);
  const ControlDivergence& control = uniformity.control();
  for (const llvm::Loop* loop : control.loops().getLoopsInPreorder()) {
    if (!loop->isInnermost() || control.is_divergent(*loop) ||
        !is_in_divergent_loop(*loop, control))
      continue;
    llvm::SmallVector<llvm::BasicBlock*> exiting;
    loop->getExitingBlocks(exiting);
    for (llvm::BasicBlock* block : exiting)
      seem_divergent(*llvm::cast<llvm::BranchInst>(block->getTerminator()));
  }
  for (llvm::BasicBlock& block : kernel) {
    if (!follows_conditional_meeting(block, control)) continue;
    for (llvm::PHINode& phi : llvm::make_early_inc_range(block.phis())) pass_through_memory(phi);
  }
}

}  // namespace crosswarp::compiler::opencl
