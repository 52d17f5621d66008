// Moves the joining of two halves up through their phis.
#include "compiler/passes/pack_halves.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace crosswarp::compiler {
namespace {

/// Adds the joins that it makes to `pending`, since their halves may be phis again.
void pack_pair(llvm::PHINode& low, llvm::PHINode& high, std::vector<llvm::WeakVH>& pending) {
  llvm::IRBuilder<> builder(&low);
  llvm::Type* word = builder.getInt32Ty();
  llvm::PHINode* pair = builder.CreatePHI(word, low.getNumIncomingValues(), "pair");
  for (llvm::BasicBlock* from : low.blocks()) {
    if (pair->getBasicBlockIndex(from) >= 0) {
      pair->addIncoming(pair->getIncomingValueForBlock(from), from);
      continue;
    }
    builder.SetInsertPoint(from->getTerminator());
    // A half that no one has set must not spoil the other.
    const auto widened = [&](const llvm::PHINode& half) {
      llvm::Value* value = half.getIncomingValueForBlock(from);
      return llvm::isa<llvm::UndefValue>(value) ? builder.getInt32(0)
                                                : builder.CreateZExt(value, word);
    };
    llvm::Value* upper = builder.CreateShl(widened(high), 16);
    pending.emplace_back(builder.CreateOr(upper, widened(low)));
    pair->addIncoming(pending.back(), from);
  }
  builder.SetInsertPoint(low.getParent(), low.getParent()->getFirstInsertionPt());
  low.replaceAllUsesWith(builder.CreateTrunc(pair, low.getType()));
  high.replaceAllUsesWith(builder.CreateTrunc(builder.CreateLShr(pair, 16), high.getType()));
  low.eraseFromParent();
  high.eraseFromParent();
}

}  // namespace

void pack_halves(llvm::Function& kernel) {
  namespace pattern = llvm::PatternMatch;
  std::vector<llvm::WeakVH> pending;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.getOpcode() == llvm::Instruction::Or) pending.emplace_back(&instruction);
  }
  while (!pending.empty()) {
    llvm::Value* join = pending.back();
    pending.pop_back();
    llvm::Value* first = nullptr;
    llvm::Value* second = nullptr;
    const auto upper =
        pattern::m_Shl(pattern::m_ZExt(pattern::m_Value(second)), pattern::m_SpecificInt(16));
    if (!pattern::match(join, pattern::m_c_Or(upper, pattern::m_ZExt(pattern::m_Value(first)))))
      continue;
    auto* low = llvm::dyn_cast<llvm::PHINode>(first);
    auto* high = llvm::dyn_cast<llvm::PHINode>(second);
    if (low && high && low != high && low->getParent() == high->getParent() &&
        low->getType()->isIntegerTy(16) && high->getType() == low->getType()) {
      pack_pair(*low, *high, pending);
    }
  }
}

}  // namespace crosswarp::compiler
