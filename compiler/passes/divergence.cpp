// Where the threads of a group part ways, and where they meet again.
#include "compiler/passes/divergence.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>

#include <map>

#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {

using llvm::BasicBlock;
using llvm::Loop;

ControlDivergence::ControlDivergence(llvm::Function& function)
    : dominators_(function), loops_(dominators_) {
  for (BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    positions_[block] = order_.size();
    order_.push_back(block);
    const llvm::DomTreeNode* dominator = dominators_.getNode(block)->getIDom();
    if (!dominator) continue;
    BasicBlock* parent = dominator->getBlock();
    for (const Loop* loop = loops_.getLoopFor(parent); loop && !loop->contains(block);
         loop = loop->getParentLoop()) {
      parent = loop->getHeader();
    }
    parents_[block] = parent;
  }
}

bool ControlDivergence::follows_loop(const BasicBlock& block) const {
  const Loop* loop = loops_.getLoopFor(parent(block));
  return loop && !loop->contains(&block);
}

bool ControlDivergence::is_under_divergence(const BasicBlock& block) const {
  for (const Loop* loop = loops_.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
    if (is_divergent(*loop)) return true;
  }
  for (const BasicBlock* at = &block; at; at = parent(*at)) {
    if (is_partial(*at)) return true;
  }
  return false;
}

bool ControlDivergence::add_divergent_branch(const BasicBlock& block) {
  if (!branches_.insert(&block).second) return false;
  const Blocks targets(llvm::successors(order_[positions_.lookup(&block)]));
  follow_paths(block, loops_.getLoopFor(&block), targets);
  return true;
}

void ControlDivergence::add_divergent_loop(const Loop& loop) {
  if (!divergent_loops_.insert(&loop).second) return;
  Blocks exits;
  loop.getUniqueExitBlocks(exits);
  joins_.insert(exits.begin(), exits.end());
  follow_paths(*loop.getHeader(), loop.getParentLoop(), exits);
}

// Walks one round of `level`, in which an inner loop is a single step. Each path carries the block
// at which it began or last merged as its label, so two labels at one block make a join.
void ControlDivergence::follow_paths(const BasicBlock& origin, const Loop* level,
                                     const Blocks& starts) {
  std::map<unsigned, const BasicBlock*> frontier;
  bool repeats = false;
  bool escapes = false;
  const auto reach = [&](const BasicBlock* target, const BasicBlock* label) {
    if (level && target == level->getHeader()) {
      repeats = true;
    } else if (level && !level->contains(target)) {
      escapes = true;
    } else if (auto [entry, fresh] = frontier.try_emplace(positions_.lookup(target), label);
               !fresh && entry->second != label) {
      entry->second = target;
      joins_.insert(target);
    }
  };

  for (const BasicBlock* start : starts) reach(start, start);
  while (!frontier.empty()) {
    if (frontier.size() == 1 && !repeats && !escapes) return;
    const auto [position, label] = *frontier.begin();
    frontier.erase(frontier.begin());
    BasicBlock* block = order_[position];
    if (dominators_.dominates(parent(*block), &origin)) partial_.insert(block);

    Blocks targets;
    if (const Loop* inner = loops_.getLoopFor(block); inner != level) {
      inner->getUniqueExitBlocks(targets);
    } else {
      llvm::append_range(targets, llvm::successors(block));
    }
    for (const BasicBlock* target : targets) reach(target, label);
  }
  if (escapes) add_divergent_loop(*level);
}

BlockUniformity::BlockUniformity(llvm::Function& kernel) : control_(kernel) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : control_.order()) {
      for (const llvm::Instruction& instruction : *block) {
        if (!is_uniform(instruction) || !varies(instruction)) continue;
        varying_.insert(&instruction);
        changed = true;
        if (instruction.isTerminator()) control_.add_divergent_branch(*block);
      }
    }
  }
}

bool BlockUniformity::varies(const llvm::Instruction& instruction) const {
  if (const std::optional<Primitive> primitive = primitive_of(instruction)) {
    return primitive != Primitive::block_index && primitive != Primitive::block_size &&
           primitive != Primitive::grid_size && !is_barrier(instruction);
  }
  if (instruction.isAtomic() || instruction.isVolatile()) return true;
  if (llvm::isa<llvm::AllocaInst>(instruction)) return true;
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      call && call->isInlineAsm()) {
    return true;
  }
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    if (control_.is_join(*phi->getParent())) return true;
  }
  // Private memory needs no rule of its own: its addresses come from an alloca, so they vary.
  return llvm::any_of(instruction.operand_values(),
                      [this](const llvm::Value* operand) { return !is_uniform(*operand); });
}

}  // namespace crosswarp::compiler
