// The predicated form: every thread passes every meeting, and skips the code that is not its own.
//
// A variable says which block a thread is to run next. An edge that leaves a stage only sets it,
// and each stage begins by testing it. A loop goes round while any thread of the block wants to.
#include "compiler/targets/opencl/predicate.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/stages.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

class Predicator {
 public:
  Predicator(llvm::Function& kernel, const Stages& stages)
      : kernel_(kernel), stages_(stages), builder_(&kernel.getEntryBlock().front()) {
    next_ = builder_.CreateAlloca(builder_.getInt32Ty(), nullptr, "next");
  }

  void run() {
    demote_phis_between_stages();
    for (const Stage& stage : stages_.in_order) {
      switch (stage.kind) {
        case Stage::code: add_code(stage); break;
        case Stage::meeting: add_meeting(*stage.blocks.front()); break;
        case Stage::loop_begin: begin_loop(stage); break;
        case Stage::loop_end: end_loop(stage); break;
      }
    }
    builder_.CreateRetVoid();
    llvm::removeUnreachableBlocks(kernel_);
    demote_values_between_stages();
  }

 private:
  bool crosses_stages(const BasicBlock* from, const BasicBlock* to) const {
    return stages_.position.lookup(from) != stages_.position.lookup(to);
  }

  void demote_phis_between_stages() {
    for (BasicBlock& block : kernel_) {
      if (llvm::any_of(llvm::predecessors(&block),
                       [&](const BasicBlock* from) { return crosses_stages(from, &block); })) {
        for (llvm::PHINode& phi : llvm::make_early_inc_range(block.phis())) {
          llvm::DemotePHIToStack(&phi);
        }
      }
    }
  }

  void demote_values_between_stages() {
    const llvm::DominatorTree dominators(kernel_);
    std::vector<Instruction*> values;
    for (Instruction& value : llvm::instructions(kernel_)) {
      if (llvm::any_of(value.uses(),
                       [&](const auto& use) { return !dominators.dominates(&value, use); })) {
        values.push_back(&value);
      }
    }
    for (Instruction* value : values) llvm::DemoteRegToStack(*value);
  }

  BasicBlock* new_block() { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); }

  /// What the variable holds for a thread that is bound for `block`; null is the kernel's end.
  llvm::ConstantInt* number_of(const BasicBlock* block) {
    return builder_.getInt32(numbers_.try_emplace(block, numbers_.size() + 1).first->second);
  }

  Value* is_next(const BasicBlock* block) {
    return builder_.CreateICmpEQ(builder_.CreateLoad(builder_.getInt32Ty(), next_),
                                 number_of(block));
  }

  /// Whether this thread is bound for `block`, which now has its turn. Null if all threads are.
  Value* take_turn(const BasicBlock* block) {
    awaited_.erase(block);
    return awaited_.empty() && divergent_loops_ == 0 ? nullptr : is_next(block);
  }

  /// A block that notes where the thread is bound, and goes to `end`.
  BasicBlock* postpone(const BasicBlock* target, BasicBlock* end) {
    awaited_.insert(target);
    llvm::IRBuilder<> builder(new_block());
    builder.CreateStore(number_of(target), next_);
    return builder.CreateBr(end)->getParent();
  }

  void dispatch(const Stage& stage, BasicBlock* end) {
    for (BasicBlock* block : stage.blocks) {
      if (!awaited_.contains(block)) continue;
      Value* is_own = take_turn(block);
      if (!is_own) {
        builder_.CreateBr(block);
        return;
      }
      BasicBlock* otherwise = new_block();
      builder_.CreateCondBr(is_own, block, otherwise);
      builder_.SetInsertPoint(otherwise);
    }
    builder_.CreateBr(end);
  }

  void add_code(const Stage& stage) {
    BasicBlock* end = new_block();
    if (!stage.blocks.front()->isEntryBlock()) dispatch(stage, end);
    for (BasicBlock* block : stage.blocks) {
      Instruction* branch = block->getTerminator();
      for (unsigned side = 0; side < branch->getNumSuccessors(); ++side) {
        const BasicBlock* target = branch->getSuccessor(side);
        if (crosses_stages(block, target)) branch->setSuccessor(side, postpone(target, end));
      }
      if (llvm::isa<llvm::ReturnInst>(branch)) {
        branch->eraseFromParent();
        const bool is_last = &stage == &stages_.in_order.back();
        llvm::BranchInst::Create(is_last ? end : postpone(nullptr, end), block);
      }
    }
    builder_.SetInsertPoint(end);
  }

  /// The call that does a meeting's work when only the threads with `is_own` have come to it.
  Instruction* restrict_to(Value* is_own, llvm::CallInst& call) {
    const std::optional<Primitive> primitive = primitive_of(call);
    if (primitive == Primitive::active_mask) {
      return call_primitive(builder_, Primitive::ballot,
                            {builder_.getInt32(~0U), builder_.CreateZExt(is_own, call.getType())});
    }
    Instruction* copy = call.clone();
    if (primitive == Primitive::ballot || primitive == Primitive::barrier_count) {
      llvm::Use& vote = copy->getOperandUse(call.arg_size() - 1);
      vote = builder_.CreateSelect(is_own, vote, builder_.getInt32(0));
    }
    return builder_.Insert(copy);
  }

  void add_meeting(BasicBlock& block) {
    // Threads go on from a meeting without setting the variable again.
    BasicBlock* after = block.getSingleSuccessor();
    const unsigned number = number_of(&block)->getZExtValue();
    numbers_[after] = number;
    Value* is_own = take_turn(&block);
    awaited_.insert(after);

    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&block.front())) {
      Instruction* result = restrict_to(is_own ? is_own : builder_.getTrue(), *call);
      // Only the threads that came may keep the result, since the others still need an earlier one.
      if (!call->use_empty()) {
        call->replaceAllUsesWith(new llvm::FreezeInst(result, "", after->getFirstInsertionPt()));
      }
    }
  }

  void begin_loop(const Stage& stage) {
    divergent_loops_ += !stage.is_uniform;
    rounds_.push_back(new_block());
    builder_.CreateBr(rounds_.back());
    builder_.SetInsertPoint(rounds_.back());
  }

  void end_loop(const Stage& stage) {
    divergent_loops_ -= !stage.is_uniform;
    awaited_.erase(stage.blocks.front());
    Value* repeats = is_next(stage.blocks.front());
    if (!stage.is_uniform) {
      repeats = builder_.CreateIsNotNull(call_primitive(
          builder_, Primitive::barrier_count, builder_.CreateZExt(repeats, builder_.getInt32Ty())));
    }
    BasicBlock* after = new_block();
    builder_.CreateCondBr(repeats, rounds_.pop_back_val(), after);
    builder_.SetInsertPoint(after);
  }

  llvm::Function& kernel_;
  const Stages& stages_;
  llvm::IRBuilder<> builder_;  ///< At the end of the stages so far.
  Value* next_;
  llvm::DenseMap<const BasicBlock*, unsigned> numbers_;
  llvm::DenseSet<const BasicBlock*> awaited_;  ///< What some thread may be bound for by now.
  llvm::SmallVector<BasicBlock*> rounds_;      ///< Where each open loop starts a round.
  unsigned divergent_loops_ = 0;
};

}  // namespace

void predicate(llvm::Function& kernel, const Stages& stages) { Predicator(kernel, stages).run(); }

}  // namespace crosswarp::compiler::opencl
