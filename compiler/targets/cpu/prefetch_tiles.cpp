// Fetches the tile that a later block will need.
#include "compiler/targets/cpu/prefetch_tiles.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/targets/cpu/disjoint_buffers.hpp"
#include "compiler/targets/cpu/shape_analysis.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr unsigned blocks_ahead = 2;
constexpr std::size_t most_prefetches = 16;
constexpr unsigned deepest_prefetched_address = 16;
constexpr std::int64_t longest_lane_step = 16;
constexpr unsigned into_second_level = 2;

/// Computes values anew, for a later block. It needs nothing but the step's parameters, so nothing
/// more is kept across a barrier.
class LaterBlock {
 public:
  LaterBlock(llvm::IRBuilderBase& builder, const StepFunction& step)
      : builder_(builder), block_x_(step[step_block_x]) {}

  /// Null if the value depends on memory or on control flow.
  Value* copy_of(Value* value, unsigned depth = 0) {
    if (const auto known = copies_.find(value); known != copies_.end()) return known->second;
    Value* copy = make_copy(value, depth);
    return copies_[value] = copy;
  }

  bool differs() const { return copies_.contains(block_x_); }

  void erase_unused() {
    for (Instruction* copy : llvm::reverse(made_)) {
      if (copy->use_empty()) copy->eraseFromParent();
    }
  }

 private:
  Value* make_copy(Value* value, unsigned depth) {
    if (value == block_x_)
      return add(llvm::BinaryOperator::CreateAdd(value, builder_.getInt32(blocks_ahead)));
    auto* original = llvm::dyn_cast<Instruction>(value);
    if (!original) return value;
    const bool is_pure =
        original->hasMetadata(llvm::LLVMContext::MD_invariant_load)
            ? llvm::isa<llvm::Argument>(llvm::getUnderlyingObject(original->getOperand(0)))
            : !original->mayReadOrWriteMemory() && llvm::isSafeToSpeculativelyExecute(original);
    if (!is_pure || depth == deepest_prefetched_address) return nullptr;
    llvm::SmallVector<Value*> operands;
    for (Value* operand : original->operand_values()) {
      if (!operands.emplace_back(copy_of(operand, depth + 1))) return nullptr;
    }
    Instruction* copy = add(original->clone());
    for (const auto [index, operand] : llvm::enumerate(operands)) copy->setOperand(index, operand);
    copy->dropPoisonGeneratingAnnotations();
    return copy;
  }

  Instruction* add(Instruction* copy) { return made_.emplace_back(builder_.Insert(copy)); }

  llvm::IRBuilderBase& builder_;
  Value* block_x_;
  llvm::DenseMap<Value*, Value*> copies_;
  llvm::SmallVector<Instruction*> made_;
};

}  // namespace

void prefetch_tiles(const StepFunction& step) {
  const ShapeAnalysis shapes(*step.function);
  llvm::SmallVector<Instruction*> accesses;
  for (llvm::BasicBlock& block : *step.function) {
    if (shapes.control().loops().getLoopFor(&block)) continue;
    for (Instruction& access : block) {
      if (!buffer_of(access, step)) continue;
      const LaneShape shape = shapes.shape_of(*llvm::getLoadStorePointerOperand(&access));
      if (!shape.is_varying() && shape.distance(1) > 0 && shape.distance(1) <= longest_lane_step)
        accesses.push_back(&access);
    }
  }
  if (accesses.size() > most_prefetches) return;
  for (Instruction* access : accesses) {
    // Between two accesses, it would keep them from being joined.
    llvm::IRBuilder<> builder(access->getParent(),
                              access->getParent()->getFirstNonPHIOrDbgOrAlloca());
    LaterBlock later(builder, step);
    Value* address = later.copy_of(llvm::getLoadStorePointerOperand(access));
    if (address && later.differs()) {
      builder.CreateIntrinsic(
          llvm::Intrinsic::prefetch, address->getType(),
          {address, /*writes=*/builder.getInt32(0), builder.getInt32(into_second_level),
           /*is_data=*/builder.getInt32(1)});
    }
    later.erase_unused();
  }
}

}  // namespace crosswarp::compiler::cpu
