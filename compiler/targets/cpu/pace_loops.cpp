// Lets a block's warps go through a loop together that strides by the grid or by the block.
#include "compiler/targets/cpu/pace_loops.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/normalise_loops.hpp"
#include "compiler/targets/cpu/shape_analysis.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

/// A longer round hides its own cache misses.
constexpr std::size_t longest_round = 300;
constexpr unsigned deepest_search = 6;

/// A rotated loop, and the branch that skips it if there is one.
struct StridedLoop {
  std::vector<BasicBlock*> blocks;  ///< The header first.
  BasicBlock* preheader;
  BasicBlock* latch;
  BasicBlock* exit;
  llvm::BranchInst* guard;
};

bool comes_from_launch(const Value& value, const StepFunction& step, unsigned depth = 0) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&value)) {
    return llvm::getUnderlyingObject(load->getPointerOperand()) == step[step_launch];
  }
  return depth < deepest_search && llvm::isa<llvm::BinaryOperator, llvm::CastInst>(value) &&
         llvm::any_of(
             llvm::cast<Instruction>(value).operand_values(),
             [&](const Value* operand) { return comes_from_launch(*operand, step, depth + 1); });
}

bool adds_block_size(const Value& value, const StepFunction& step) {
  namespace pattern = llvm::PatternMatch;
  return pattern::match(&value,
                        pattern::m_Add(pattern::m_Value(), pattern::m_SpecificInt(*step.threads)));
}

/// Whether the warps of a block share each round's stretch of global memory.
bool strides_together(const llvm::Loop& loop, const StepFunction& step,
                      const ShapeAnalysis& shapes) {
  const auto touches_global_memory = [](const BasicBlock* block) {
    return llvm::any_of(*block, [](const Instruction& instruction) {
      const Value* address = llvm::getLoadStorePointerOperand(&instruction);
      return address && address->getType()->getPointerAddressSpace() != shared_space;
    });
  };
  return llvm::any_of(loop.blocks(), touches_global_memory) &&
         llvm::any_of(loop.getHeader()->phis(), [&](const llvm::PHINode& index) {
           const LaneShape shape = shapes.shape_of(index);
           const Value& next = *index.getIncomingValueForBlock(loop.getLoopLatch());
           return !shape.is_varying() && !shape.is_uniform() &&
                  (comes_from_launch(next, step) || adds_block_size(next, step));
         });
}

std::optional<StridedLoop> match(const llvm::Loop& loop, const StepFunction& step,
                                 const ShapeAnalysis& shapes) {
  if (loop.getExitingBlock() != loop.getLoopLatch() || !loop.isInnermost() ||
      !strides_together(loop, step, shapes)) {
    return std::nullopt;
  }
  std::size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    size += block->size();
    if (size > longest_round || llvm::any_of(*block, is_barrier)) return std::nullopt;
  }
  StridedLoop found{loop.getBlocks().vec(), loop.getLoopPreheader(), loop.getLoopLatch(),
                    loop.getExitBlock(), nullptr};
  if (!shapes.control().is_under_divergence(*found.preheader)) return found;

  BasicBlock* before = found.preheader->getSinglePredecessor();
  const bool may_hoist = llvm::all_of(*found.preheader, [](const Instruction& instruction) {
    return instruction.isTerminator() ||
           instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
           llvm::isSafeToSpeculativelyExecute(&instruction);
  });
  if (!before || !may_hoist || shapes.control().is_under_divergence(*before) ||
      shapes.control().loops().getLoopFor(before)) {
    return std::nullopt;
  }
  found.guard = llvm::cast<llvm::BranchInst>(before->getTerminator());
  return found;
}

/// Whether every live lane goes from `branch` to `target`.
Value* all_go(llvm::IRBuilderBase& builder, const llvm::BranchInst& branch,
              const BasicBlock* target) {
  Value* strays = branch.getSuccessor(0) == target ? builder.CreateNot(branch.getCondition())
                                                   : branch.getCondition();
  return builder.CreateIsNull(
      call_primitive(builder, Primitive::ballot,
                     {builder.getInt32(~0U), builder.CreateZExt(strays, builder.getInt32Ty())}));
}

/// Puts the copy in front of the loop. Once its lanes disagree, they go on in the original.
Instruction* add_paced_copy(const StridedLoop& loop) {
  BasicBlock* header = loop.blocks.front();
  llvm::ValueToValueMapTy copy_of;
  llvm::SmallVector<BasicBlock*> copies;
  for (BasicBlock* block : loop.blocks) {
    copy_of[block] =
        copies.emplace_back(llvm::CloneBasicBlock(block, copy_of, ".paced", block->getParent()));
  }
  llvm::remapInstructionsInBlocks(copies, copy_of);
  BasicBlock* paced_header = copies.front();
  auto* paced_latch = llvm::cast<BasicBlock>(copy_of[loop.latch]);

  auto* repeat = llvm::cast<llvm::BranchInst>(paced_latch->getTerminator());
  BasicBlock* handover = BasicBlock::Create(header->getContext(), "handover", header->getParent());
  BasicBlock* turn = BasicBlock::Create(header->getContext(), "turn", header->getParent());
  repeat->moveBefore(*handover, handover->end());
  llvm::IRBuilder<> builder(paced_latch);
  builder.CreateCondBr(all_go(builder, *repeat, paced_header), turn, handover);
  builder.SetInsertPoint(turn);
  Instruction* cut = call_primitive(builder, Primitive::barrier);
  builder.CreateBr(paced_header);
  paced_header->replacePhiUsesWith(paced_latch, turn);
  repeat->replaceSuccessorWith(paced_header, header);
  for (BasicBlock* next : {header, loop.exit}) {
    for (llvm::PHINode& phi : next->phis()) {
      Value* value = phi.getIncomingValueForBlock(loop.latch);
      phi.addIncoming(copy_of.count(value) ? &*copy_of[value] : value, handover);
    }
  }

  if (!loop.guard) {
    loop.preheader->getTerminator()->setSuccessor(0, paced_header);
    header->removePredecessor(loop.preheader, true);
    return cut;
  }
  BasicBlock* before = loop.guard->getParent();
  before->splice(loop.guard->getIterator(), loop.preheader, loop.preheader->begin(),
                 loop.preheader->getTerminator()->getIterator());
  BasicBlock* unpaced = before->splitBasicBlock(loop.guard, "unpaced");
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateCondBr(all_go(builder, *loop.guard, loop.preheader), paced_header, unpaced);
  paced_header->replacePhiUsesWith(loop.preheader, before);
  return cut;
}

}  // namespace

std::vector<Instruction*> pace_grid_stride_loops(const StepFunction& step) {
  if (!step.threads || step.most_warps() == 1) return {};
  std::vector<StridedLoop> loops;
  const ShapeAnalysis shapes(*step.function);
  for (const llvm::Loop* loop : shapes.control().loops()) {
    if (std::optional<StridedLoop> found = match(*loop, step, shapes))
      loops.push_back(std::move(*found));
  }
  std::vector<Instruction*> turns;
  for (const StridedLoop& loop : loops) turns.push_back(add_paced_copy(loop));
  if (!turns.empty()) normalise_loops(*step.function);
  return turns;
}

}  // namespace crosswarp::compiler::cpu
