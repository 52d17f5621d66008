// Where the threads of a group part ways, and where they meet again.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace crosswarp::compiler {

/// What follows for control flow from a set of divergent branches. The group may be a warp or a
/// block: that is up to the value analysis that names the branches.
///
/// The function must be as normalise_loops leaves it, and must not change meanwhile.
class ControlDivergence {
 public:
  explicit ControlDivergence(llvm::Function& function);

  /// Notes that the group's threads may take both sides of the block's branch. False if known.
  bool add_divergent_branch(const llvm::BasicBlock& block);

  bool has_divergent_branch(const llvm::BasicBlock& block) const {
    return branches_.contains(&block);
  }
  /// Whether threads may leave `loop` in different rounds, or by different exits.
  bool is_divergent(const llvm::Loop& loop) const { return divergent_loops_.contains(&loop); }
  /// Whether threads may arrive by different edges, or in different rounds of a loop that they
  /// left.
  bool is_join(const llvm::BasicBlock& block) const { return joins_.contains(&block); }
  /// Whether `block` may run with only some of the threads that entered its parent.
  bool is_partial(const llvm::BasicBlock& block) const { return partial_.contains(&block); }
  /// Whether `block` may run with only some of the threads that entered the function.
  bool is_under_divergence(const llvm::BasicBlock& block) const;

  /// The immediate dominator; but if that lies in loops that `block` is outside of, the header of
  /// the outermost of them. Null for the entry.
  llvm::BasicBlock* parent(const llvm::BasicBlock& block) const { return parents_.lookup(&block); }
  /// Whether the parent is the header of a loop that has ended by the time `block` runs.
  bool follows_loop(const llvm::BasicBlock& block) const;

  /// Every block, each before all that it reaches without a back edge.
  const std::vector<llvm::BasicBlock*>& order() const { return order_; }
  const llvm::LoopInfo& loops() const { return loops_; }
  const llvm::DominatorTree& dominators() const { return dominators_; }

 private:
  using Blocks = llvm::SmallVector<llvm::BasicBlock*>;
  void follow_paths(const llvm::BasicBlock& origin, const llvm::Loop* level, const Blocks& starts);
  void add_divergent_loop(const llvm::Loop& loop);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> order_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> positions_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> parents_;
  llvm::DenseSet<const llvm::BasicBlock*> branches_, joins_, partial_;
  llvm::DenseSet<const llvm::Loop*> divergent_loops_;
};

/// Which values of a portable kernel are the same in all threads of a block that compute them
/// together. A plain load from such an address counts, since in a race-free kernel no other thread
/// changes the value between two barriers.
class BlockUniformity {
 public:
  explicit BlockUniformity(llvm::Function& kernel);

  bool is_uniform(const llvm::Value& value) const { return !varying_.contains(&value); }
  const ControlDivergence& control() const { return control_; }

 private:
  bool varies(const llvm::Instruction& instruction) const;

  ControlDivergence control_;
  llvm::DenseSet<const llvm::Value*> varying_;
};

}  // namespace crosswarp::compiler
