// Decides whether the lanes of a warp can run as one vector.
#include "compiler/targets/cpu/lock_step.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/failure.hpp"
#include "compiler/passes/spin_loops.hpp"
#include "compiler/targets/cpu/shape_analysis.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

bool name_the_same_lanes(const Instruction& a, const Instruction& b, const ShapeAnalysis& shapes) {
  return primitive_of(a) == primitive_of(b) && a.getOperand(0) == b.getOperand(0) &&
         shapes.shape_of(*a.getOperand(0)).is_uniform();
}

/// Whether `a` and `b` lie on different sides of a divergent branch.
bool are_on_two_sides(const BasicBlock& a, const BasicBlock& b, const ControlDivergence& control) {
  const BasicBlock* fork = control.dominators().findNearestCommonDominator(&a, &b);
  if (fork == &a || fork == &b || !control.has_divergent_branch(*fork)) return false;
  const auto reaches = [&](const BasicBlock& from, const BasicBlock& to) {
    llvm::df_iterator_default_set<const BasicBlock*> seen;
    seen.insert(fork);
    return llvm::is_contained(llvm::depth_first_ext(&from, seen), &to);
  };
  return !reaches(a, b) && !reaches(b, a);
}

/// Since Volta, lanes meet at a `_sync` operation even if they reach it in different places.
const Instruction* find_split_operation(llvm::Function& step) {
  std::vector<const Instruction*> operations;
  for (const Instruction& instruction : llvm::instructions(step)) {
    if (is_warp_operation(instruction) && primitive_of(instruction) != Primitive::active_mask)
      operations.push_back(&instruction);
  }
  if (operations.size() < 2) return nullptr;
  const ShapeAnalysis shapes(step);
  // One operation stands for its like in the same block.
  const auto is_like = [&](const Instruction* a, const Instruction* b) {
    return a->getParent() == b->getParent() && name_the_same_lanes(*a, *b, shapes);
  };
  operations.erase(std::unique(operations.begin(), operations.end(), is_like), operations.end());
  for (const auto [index, a] : llvm::enumerate(operations)) {
    for (const Instruction* b : llvm::drop_begin(operations, index + 1)) {
      if (name_the_same_lanes(*a, *b, shapes) &&
          are_on_two_sides(*a->getParent(), *b->getParent(), shapes.control()))
        return a;
    }
  }
  return nullptr;
}

}  // namespace

std::string find_obstacle_to_lock_step(llvm::Function& step) {
  if (const std::vector<BasicBlock*> latches = find_spin_loops(step); !latches.empty()) {
    return source_location(*latches.front()->getTerminator()) +
           ": this loop may wait for another thread";
  }
  if (const Instruction* operation = find_split_operation(step)) {
    return source_location(*operation) +
           ": this warp operation may meet its like on the other side of a branch";
  }
  return {};
}

}  // namespace crosswarp::compiler::cpu
