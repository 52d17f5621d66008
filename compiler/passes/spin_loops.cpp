// Finds the loops in which a thread waits for another.
#include "compiler/passes/spin_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

using Slice = llvm::SetVector<const llvm::Instruction*>;

void add_to_slice(Slice& slice, const llvm::Loop& loop, const llvm::Value* value) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction && loop.contains(instruction)) slice.insert(instruction);
}

/// Adds what the slice depends on inside the loop, including the branches that decide its phis.
void complete_slice(Slice& slice, const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  for (std::size_t index = 0; index < slice.size(); ++index) {
    const llvm::Instruction* instruction = slice[index];
    for (const llvm::Value* operand : instruction->operand_values()) {
      add_to_slice(slice, loop, operand);
    }
    const llvm::BasicBlock* block = instruction->getParent();
    if (block == loop.getHeader()) continue;
    const llvm::BasicBlock* dominator = dominators.getNode(block)->getIDom()->getBlock();
    if (instruction->isTerminator()) add_to_slice(slice, loop, dominator->getTerminator());
    if (llvm::isa<llvm::PHINode>(instruction)) {
      for (const llvm::BasicBlock* from : llvm::predecessors(block)) {
        add_to_slice(slice, loop, from->getTerminator());
      }
    }
  }
}

/// Whether a compare-and-swap expects what was just seen in memory, and not a fixed value.
bool is_retry(const llvm::AtomicCmpXchgInst& exchange, const llvm::Loop& loop,
              const llvm::DominatorTree& dominators) {
  Slice expected;
  add_to_slice(expected, loop, exchange.getCompareOperand());
  complete_slice(expected, loop, dominators);
  // With `expected = seen & ~LOCKED`, a thread still waits for the holder.
  const llvm::Value* source = exchange.getCompareOperand();
  while (const auto* cast = llvm::dyn_cast<llvm::CastInst>(source)) source = cast->getOperand(0);
  return !llvm::isa<llvm::BinaryOperator>(source) &&
         llvm::any_of(expected, [](const auto* step) { return step->mayReadFromMemory(); });
}

bool takes_ticket(const llvm::AtomicRMWInst& update) {
  const auto* amount = llvm::dyn_cast<llvm::Constant>(update.getValOperand());
  const llvm::AtomicRMWInst::BinOp operation = update.getOperation();
  const bool counts =
      operation == llvm::AtomicRMWInst::Add || operation == llvm::AtomicRMWInst::UIncWrap;
  if (!counts || (amount && amount->isNullValue())) return false;
  // A semaphore counts too, but it also gives its ticket back.
  return llvm::none_of(update.getPointerOperand()->users(), [&](const llvm::User* user) {
    const auto* other = llvm::dyn_cast<llvm::AtomicRMWInst>(user);
    return other && other->getFunction() == update.getFunction() &&
           (other->getOperation() != operation || other->getValOperand() != update.getValOperand());
  });
}

bool waits(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  Slice slice;
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  for (const llvm::BasicBlock* block : exiting) slice.insert(block->getTerminator());
  complete_slice(slice, loop, dominators);

  bool polls = false;
  for (const llvm::Instruction* instruction : slice) {
    if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(instruction)) {
      polls |= !is_retry(*exchange, loop, dominators);
    } else if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(instruction)) {
      polls |= !takes_ticket(*update);
    } else if (llvm::isa<llvm::LoadInst>(instruction)) {
      polls |= instruction->isAtomic() || instruction->isVolatile();
    }
  }
  // The others get their turn anyway in a loop that passes a barrier in every round.
  return polls && llvm::none_of(loop.blocks(), [&](const llvm::BasicBlock* block) {
           return dominators.dominates(block, loop.getLoopLatch()) &&
                  llvm::any_of(*block, is_barrier);
         });
}

}  // namespace

std::vector<llvm::BasicBlock*> find_spin_loops(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  std::vector<llvm::BasicBlock*> latches;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (waits(*loop, dominators)) latches.push_back(loop->getLoopLatch());
  }
  return latches;
}

}  // namespace crosswarp::compiler
