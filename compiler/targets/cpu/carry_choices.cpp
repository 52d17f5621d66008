// Keeps `a[best]` in a register beside `best`.
#include "compiler/targets/cpu/carry_choices.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr std::size_t longest_choosing_loop = 200;
constexpr unsigned deepest_address = 6;

bool computes_alike(const Instruction& a, const Instruction& b) {
  const auto extends_sign = [](const Instruction& cast) {
    return llvm::isa<llvm::SExtInst>(cast) || (llvm::isa<llvm::ZExtInst>(cast) && cast.hasNonNeg());
  };
  if (extends_sign(a) && extends_sign(b)) return a.getType() == b.getType();
  return llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::GetElementPtrInst>(a) &&
         a.isSameOperationAs(&b);
}

/// In each round `best` either stays or becomes `candidate`, as `next` decides.
struct Choice {
  /// Whether `kept` comes from `best` and invariants alone, just as `fresh` does from `candidate`.
  bool corresponds(const Value* kept, const Value* fresh, unsigned depth = 0) const {
    if (kept == &best) return fresh == candidate;
    if (loop.isLoopInvariant(kept)) return kept == fresh;
    const auto* left = llvm::cast<Instruction>(kept);
    const auto* right = llvm::dyn_cast<Instruction>(fresh);
    if (depth == deepest_address || !right || !computes_alike(*left, *right)) return false;
    const auto pairs_up = [&](auto&& operands) {
      return llvm::all_of_zip(
          left->operand_values(), operands,
          [&](const Value* a, const Value* b) { return corresponds(a, b, depth + 1); });
    };
    return pairs_up(right->operand_values()) ||
           (left->isCommutative() && pairs_up(llvm::reverse(right->operand_values())));
  }

  /// Computes a value that `corresponds` accepts ahead of the loop, as the first round would.
  Value* in_first_round(Value* value) const {
    if (value == &best) return best.getIncomingValueForBlock(loop.getLoopPreheader());
    if (loop.isLoopInvariant(value)) return value;
    Instruction* copy = llvm::cast<Instruction>(value)->clone();
    for (llvm::Use& operand : copy->operands()) operand = in_first_round(operand);
    copy->insertBefore(loop.getLoopPreheader()->getTerminator());
    return copy;
  }

  void carry(llvm::LoadInst& kept, llvm::LoadInst& fresh) const {
    llvm::BasicBlock* body = loop.getHeader();
    llvm::IRBuilder<> builder(body, body->begin());
    llvm::PHINode* carried = builder.CreatePHI(kept.getType(), 2);
    builder.SetInsertPoint(body->getTerminator());
    Value* changed = &fresh;
    Value* unchanged = carried;
    if (next.getTrueValue() == &best) std::swap(changed, unchanged);
    carried->addIncoming(builder.CreateSelect(next.getCondition(), changed, unchanged), body);
    carried->addIncoming(in_first_round(&kept), loop.getLoopPreheader());
    kept.replaceAllUsesWith(carried);
  }

  const llvm::Loop& loop;
  llvm::PHINode& best;
  llvm::SelectInst& next;
  const Value* candidate;
};

/// Whether each round runs all of the loop, and memory stays as it is.
bool only_reads(const llvm::Loop& loop) {
  const llvm::BasicBlock& body = *loop.getHeader();
  return loop.getNumBlocks() == 1 && body.size() <= longest_choosing_loop &&
         llvm::none_of(body, [](const Instruction& instruction) {
           return instruction.mayHaveSideEffects() || instruction.isAtomic() ||
                  primitive_of(instruction);
         });
}

void carry_choices_of(const llvm::Loop& loop) {
  llvm::BasicBlock& body = *loop.getHeader();
  llvm::SmallVector<llvm::LoadInst*> loads;
  for (Instruction& instruction : body) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) loads.push_back(load);
  }
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (llvm::PHINode* best : llvm::to_vector(llvm::make_pointer_range(body.phis()))) {
    auto* next = llvm::dyn_cast<llvm::SelectInst>(best->getIncomingValueForBlock(&body));
    if (!next || (next->getTrueValue() == best) == (next->getFalseValue() == best)) continue;
    const Choice choice{
        loop, *best, *next,
        next->getTrueValue() == best ? next->getFalseValue() : next->getTrueValue()};
    for (llvm::LoadInst* kept : loads) {
      const auto* fresh = llvm::find_if(loads, [&](const llvm::LoadInst* other) {
        return other != kept && other->getType() == kept->getType() &&
               choice.corresponds(kept->getPointerOperand(), other->getPointerOperand());
      });
      if (fresh == loads.end() || kept->use_empty()) continue;
      choice.carry(*kept, **fresh);
      replaced.emplace_back(kept);
    }
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace

void carry_choices(llvm::Function& step) {
  const llvm::LoopInfo loops{llvm::DominatorTree(step)};
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (only_reads(*loop)) carry_choices_of(*loop);
  }
}

}  // namespace crosswarp::compiler::cpu
