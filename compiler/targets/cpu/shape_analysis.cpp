// The lane shape of every value of a step function.
#include "compiler/targets/cpu/shape_analysis.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <numeric>

#include "compiler/passes/cut_at_barriers.hpp"
#include "compiler/targets/cpu/schedule.hpp"

namespace crosswarp::compiler::cpu {

ShapeAnalysis::ShapeAnalysis(llvm::Function& step) : control_(step) {
  LaneShape lanes{.alignment = 32};
  std::iota(lanes.offsets.begin(), lanes.offsets.end(), 0);
  derived_[step.getArg(step_lane)] = {lanes};
  slots_[resume_slot] = LaneShape{};

  for (bool changed = true; changed;) {
    changed = false;
    for (const llvm::BasicBlock* block : control_.order()) {
      for (const llvm::Instruction& instruction : *block) changed |= update(instruction);
    }
    if (changed) continue;
    // What is left gets its value only from undefined ones.
    for (const llvm::Instruction& instruction : llvm::instructions(step)) {
      const bool merges = llvm::isa<llvm::PHINode>(instruction) || slot_access_of(instruction);
      if (!merges || instruction.getType()->isVoidTy() || is_known(instruction)) continue;
      if (const auto restore = slot_access_of(instruction)) slots_.try_emplace(restore->slot);
      derived_[&instruction] = {};
      changed = true;
    }
  }
}

bool ShapeAnalysis::is_known(const llvm::Value& value) const {
  return !llvm::isa<llvm::Instruction>(value) || derived_.contains(&value);
}

LaneShape ShapeAnalysis::shape_of(const llvm::Value& value) const {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value);
  if (!constant || constant->getBitWidth() > 64) return derived_.lookup(&value).shape;
  LaneShape shape{.alignment = constant->getBitWidth()};
  shape.offsets.fill(constant->getZExtValue());
  return shape;
}

LaneShape ShapeAnalysis::shape_of_slot(unsigned slot) const {
  return keeps_step_ ? slots_.lookup(slot) : LaneShape::varying();
}

bool ShapeAnalysis::update_slot(unsigned slot, const llvm::Value& saved) {
  if (!is_known(saved) || llvm::isa<llvm::UndefValue>(saved)) return false;
  const LaneShape shape = shape_of(saved);
  if (slot == resume_slot) return !shape.is_uniform() && std::exchange(keeps_step_, false);
  const auto [entry, fresh] = slots_.try_emplace(slot, shape);
  const LaneShape widened = either(entry->second, shape, offset_bits(*saved.getType()));
  return std::exchange(entry->second, widened) != widened || fresh;
}

std::optional<DerivedShape> ShapeAnalysis::derive(const llvm::Instruction& instruction) const {
  if (const std::optional<SlotAccess> restore = slot_access_of(instruction)) {
    if (!slots_.contains(restore->slot)) return std::nullopt;
    return DerivedShape{shape_of_slot(restore->slot)};
  }
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    if (control_.is_join(*phi->getParent())) return DerivedShape{LaneShape::varying()};
    std::optional<DerivedShape> merged;
    if (is_known(*phi)) merged = DerivedShape{shape_of(*phi)};
    for (const llvm::Value* incoming : phi->incoming_values()) {
      if (!is_known(*incoming) || llvm::isa<llvm::UndefValue>(incoming)) continue;
      const LaneShape shape = shape_of(*incoming);
      merged = {merged ? either(merged->shape, shape, offset_bits(*phi->getType())) : shape};
    }
    return merged;
  }

  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::SmallVector<LaneShape, 4> operands;
  for (const llvm::Value* operand : call ? call->args() : instruction.operands()) {
    if (!is_known(*operand)) return std::nullopt;
    operands.push_back(shape_of(*operand));
  }
  return derive_shape(instruction, operands);
}

bool ShapeAnalysis::update(const llvm::Instruction& instruction) {
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) {
    return branch->isConditional() && !shape_of(*branch->getCondition()).is_uniform() &&
           control_.add_divergent_branch(*branch->getParent());
  }
  if (instruction.getType()->isVoidTy()) {
    const std::optional<SlotAccess> save = slot_access_of(instruction);
    return save && update_slot(save->slot, *save->saved);
  }
  const std::optional<DerivedShape> derived = derive(instruction);
  if (!derived) return false;
  const auto [entry, fresh] = derived_.try_emplace(&instruction, *derived);
  return std::exchange(entry->second, *derived).shape != derived->shape || fresh;
}

}  // namespace crosswarp::compiler::cpu
