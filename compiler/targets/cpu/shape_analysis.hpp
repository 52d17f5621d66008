// The lane shape of every value of a step function.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/passes/divergence.hpp"
#include "compiler/targets/cpu/shape_rules.hpp"

namespace crosswarp::compiler::cpu {

/// Starts from the best case and widens shapes until nothing changes. The function must be as
/// normalise_loops leaves it, and may have been cut.
class ShapeAnalysis {
 public:
  explicit ShapeAnalysis(llvm::Function& step);

  LaneShape shape_of(const llvm::Value& value) const;
  bool needs_check(const llvm::Instruction& instruction) const {
    return derived_.lookup(&instruction).needs_check;
  }
  /// The shape of whatever is kept in a slot.
  LaneShape shape_of_slot(unsigned slot) const;
  /// Whether the live lanes of a warp always stop at the same cut. If not, each has its own resume
  /// point, and every slot is varying.
  bool keeps_step() const { return keeps_step_; }
  const ControlDivergence& control() const { return control_; }

 private:
  bool is_known(const llvm::Value& value) const;
  bool update(const llvm::Instruction& instruction);
  bool update_slot(unsigned slot, const llvm::Value& saved);
  std::optional<DerivedShape> derive(const llvm::Instruction& instruction) const;

  ControlDivergence control_;
  llvm::DenseMap<const llvm::Value*, DerivedShape> derived_;
  llvm::DenseMap<unsigned, LaneShape> slots_;
  bool keeps_step_ = true;
};

}  // namespace crosswarp::compiler::cpu
