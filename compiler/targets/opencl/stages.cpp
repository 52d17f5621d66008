// The order in which a whole block, in lock-step, passes through a kernel.
#include "compiler/targets/opencl/stages.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>

#include <list>

#include "compiler/passes/divergence.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::BasicBlock;
using llvm::Loop;

class Planner {
 public:
  Planner(const ControlDivergence& control, const llvm::DenseSet<const BasicBlock*>& meetings)
      : control_(control),
        meetings_(meetings),
        waiting_(control.order().begin(), control.order().end()) {
    for (const BasicBlock* meeting : meetings) {
      // The walk adds each block that it visits.
      llvm::for_each(llvm::inverse_depth_first_ext(meeting, before_meeting_), [](const auto*) {});
      for (const Loop* loop = loop_of(meeting); loop; loop = loop->getParentLoop()) {
        staged_loops_.insert(loop);
      }
    }
  }

  Stages run() {
    plan(nullptr);
    return std::move(stages_);
  }

 private:
  const Loop* loop_of(const BasicBlock* block) const { return control_.loops().getLoopFor(block); }

  const Loop* staged_loop_of(const BasicBlock* block) const {
    const Loop* loop = loop_of(block);
    while (loop && !staged_loops_.contains(loop)) loop = loop->getParentLoop();
    return loop;
  }

  bool is_ready(const BasicBlock* block) const {
    return llvm::all_of(llvm::predecessors(block), [&](const BasicBlock* from) {
      return stages_.position.contains(from) || control_.dominators().dominates(block, from);
    });
  }

  /// Takes every block that threads can run in a round of `loop` before they next meet.
  void add_code(const Loop* loop, bool is_uniform) {
    Stage stage{Stage::code, {}};
    waiting_.remove_if([&](BasicBlock* block) {
      const bool is_way_out = !is_uniform && !before_meeting_.contains(block);
      if (meetings_.contains(block) || (staged_loop_of(block) != loop && !is_way_out)) return false;
      if (!is_ready(block)) return false;
      stages_.position[block] = stages_.in_order.size();
      stage.blocks.push_back(block);
      return true;
    });
    if (!stage.blocks.empty()) stages_.in_order.push_back(std::move(stage));
  }

  void plan(const Loop* loop) {
    const bool is_uniform = !loop || !control_.is_under_divergence(*loop->getHeader());
    if (loop) stages_.in_order.push_back({Stage::loop_begin, {loop->getHeader()}, is_uniform});
    for (;;) {
      add_code(loop, is_uniform);
      const auto next = llvm::find_if(
          waiting_, [&](const BasicBlock* block) { return !loop || loop->contains(block); });
      if (next == waiting_.end()) break;
      if (staged_loop_of(*next) != loop) {
        plan(loop_of(*next));
        continue;
      }
      stages_.position[*next] = stages_.in_order.size();
      stages_.in_order.push_back({Stage::meeting, {*next}});
      waiting_.erase(next);
    }
    if (loop) stages_.in_order.push_back({Stage::loop_end, {loop->getHeader()}, is_uniform});
  }

  const ControlDivergence& control_;
  const llvm::DenseSet<const BasicBlock*>& meetings_;
  /// In the order of control, so the first that lies in a loop is always ready.
  std::list<BasicBlock*> waiting_;
  llvm::df_iterator_default_set<const BasicBlock*> before_meeting_;
  llvm::DenseSet<const Loop*> staged_loops_;
  Stages stages_;
};

}  // namespace

BasicBlock* isolate(llvm::Instruction& instruction) {
  BasicBlock* own = instruction.getParent()->splitBasicBlock(&instruction);
  own->splitBasicBlock(instruction.getNextNode());
  return own;
}

Stages order_into_stages(const ControlDivergence& control,
                         const llvm::DenseSet<const BasicBlock*>& meetings) {
  return Planner(control, meetings).run();
}

}  // namespace crosswarp::compiler::opencl
