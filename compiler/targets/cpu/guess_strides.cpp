// Gives a loop over a pixel's channels a form for each of the usual channel counts.
#include "compiler/targets/cpu/guess_strides.hpp"

#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/normalise_loops.hpp"
#include "compiler/targets/cpu/copy_loop.hpp"
#include "compiler/targets/cpu/scalar_loops.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr std::size_t longest_guessed_loop = 48;
constexpr unsigned deepest_stride = 5;

/// Null unless `value` is a step in computing an address, and may be computed again elsewhere.
Instruction* as_address_step(Value* value, unsigned depth) {
  auto* step = llvm::dyn_cast<Instruction>(value);
  if (!step || depth == deepest_stride) return nullptr;
  const bool is_plain =
      llvm::isa<llvm::GetElementPtrInst, llvm::CastInst>(step) ||
      llvm::is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, step->getOpcode());
  return is_plain ? step : nullptr;
}

/// The uniform factor by which `address` multiplies an index that counts up or down the lanes.
Value* find_stride(Value* address, const ShapeAnalysis& shapes, unsigned depth = 0) {
  Instruction* step = as_address_step(address, depth);
  if (!step || !shapes.shape_of(*step).is_varying()) return nullptr;
  for (const llvm::Use& operand : step->operands()) {
    if (step->getOpcode() == Instruction::Mul && !llvm::isa<llvm::Constant>(operand) &&
        shapes.shape_of(*operand).is_uniform()) {
      const LaneShape index = shapes.shape_of(*step->getOperand(1 - operand.getOperandNo()));
      if (!index.is_varying() && (index.distance(1) == 1 || index.distance(1) == -1))
        return operand;
    }
    if (Value* stride = find_stride(operand, shapes, depth + 1)) return stride;
  }
  return nullptr;
}

Value* stride_of_narrow_stores(const llvm::Loop& loop, const ShapeAnalysis& shapes) {
  if (loop.getNumBlocks() != 1 || !loop.getExitBlock() || !prefers(loop, LoopForm::as_warp) ||
      loop.getHeader()->size() > longest_guessed_loop) {
    return nullptr;
  }
  for (Instruction& instruction : *loop.getHeader()) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (!store || store->getDataLayout().getTypeAllocSize(llvm::getLoadStoreType(store)) > 2)
      continue;
    Value* stride = find_stride(store->getPointerOperand(), shapes);
    if (stride && loop.isLoopInvariant(stride)) return stride;
  }
  return nullptr;
}

/// Computes `value` again ahead of `place`, as far as it depends on `stride`.
Value* with_guess(Value* value, const Value* stride, Value* guess, Instruction& place,
                  unsigned depth = 0) {
  if (value == stride) return guess;
  const Instruction* step = as_address_step(value, depth);
  if (!step) return value;
  llvm::SmallVector<Value*, 3> operands;
  for (Value* operand : step->operands())
    operands.push_back(with_guess(operand, stride, guess, place, depth + 1));
  if (llvm::equal(operands, step->operand_values())) return value;
  Instruction* copy = step->clone();
  llvm::copy(operands, copy->op_begin());
  copy->insertBefore(&place);
  return copy;
}

bool add_forms_for(llvm::Function& step, unsigned count) {
  const ShapeAnalysis shapes(step);
  llvm::SmallVector<std::pair<const llvm::Loop*, Value*>> chosen;
  for (const llvm::Loop* loop : shapes.control().loops().getLoopsInPreorder()) {
    if (Value* stride = stride_of_narrow_stores(*loop, shapes)) chosen.emplace_back(loop, stride);
  }
  for (const auto& [loop, stride] : chosen) {
    llvm::IRBuilder<> builder(loop->getLoopPreheader()->getTerminator());
    Value* guess = llvm::ConstantInt::get(stride->getType(), count);
    Value* is_right = builder.CreateFreeze(builder.CreateICmpEQ(stride, guess));
    for (Instruction& access : *copy_loop(*loop, *is_right).front()) {
      if (Value* address = llvm::getLoadStorePointerOperand(&access))
        access.replaceUsesOfWith(address, with_guess(address, stride, guess, access));
    }
  }
  if (!chosen.empty()) normalise_loops(step);
  return !chosen.empty();
}

}  // namespace

void guess_strides(llvm::Function& step) {
  for (const unsigned channels : {3, 4, 2}) {
    if (!add_forms_for(step, channels)) return;
  }
}

}  // namespace crosswarp::compiler::cpu
