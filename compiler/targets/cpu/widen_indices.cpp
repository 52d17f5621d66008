// Spares array indices their check for wrap-around, where the source rules it out.
#include "compiler/targets/cpu/widen_indices.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

#include "compiler/targets/cpu/shape_analysis.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

/// Moves one kind of extension from a result towards the values that it is computed from.
class Widener {
 public:
  Widener(const ShapeAnalysis& shapes, llvm::Function& step, bool is_signed)
      : shapes_(shapes),
        step_(step),
        is_signed_(is_signed),
        wide_(llvm::Type::getInt64Ty(step.getContext())) {}

  Value* widen(Value* value) {
    if (Value* known = widened_.lookup(value)) return known;
    if (llvm::isa<llvm::UndefValue>(value)) return llvm::UndefValue::get(wide_);
    auto* instruction = llvm::dyn_cast<Instruction>(value);
    llvm::IRBuilder<> builder(step_.getContext());
    builder.SetInsertPoint(instruction ? *instruction->getInsertionPointAfterDef()
                                       : step_.getEntryBlock().getFirstInsertionPt());
    const LaneShape shape = shapes_.shape_of(*value);
    const bool may_wrap = instruction && !shape.is_varying() && shape.differing_bits() == 64;

    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(value); phi && may_wrap) {
      builder.SetInsertPoint(phi);
      llvm::PHINode* wide = builder.CreatePHI(wide_, phi->getNumIncomingValues());
      widened_[phi] = wide;
      for (const llvm::Use& use : phi->incoming_values())
        wide->addIncoming(widen(use), phi->getIncomingBlock(use));
      return wide;
    }
    if (!may_wrap || !is_exact(*instruction)) {
      return widened_[value] = builder.CreateIntCast(value, wide_, is_signed_);
    }
    Value* left = widen(instruction->getOperand(0));
    Value* right = widen(instruction->getOperand(1));
    // The way through the operands may have led back here, by a phi.
    if (Value* known = widened_.lookup(value)) return known;
    return widened_[value] = builder.CreateBinOp(
               llvm::cast<llvm::BinaryOperator>(value)->getOpcode(), left, right);
  }

 private:
  bool is_exact(const Instruction& instruction) const {
    if (!llvm::isa<llvm::OverflowingBinaryOperator>(instruction)) return false;
    return is_signed_ ? instruction.hasNoSignedWrap() : instruction.hasNoUnsignedWrap();
  }

  const ShapeAnalysis& shapes_;
  llvm::Function& step_;
  bool is_signed_;
  llvm::Type* wide_;
  llvm::DenseMap<Value*, Value*> widened_;
};

/// An index that a live lane uses for shared memory is small, so its neighbours in the run are too.
void mark_shared_indices(Instruction& extension) {
  Instruction* small = nullptr;
  for (llvm::Use& use : llvm::make_early_inc_range(extension.uses())) {
    const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(use.getUser());
    if (!address || address->getAddressSpace() != shared_space) continue;
    if (!small) {
      small = new llvm::SExtInst(extension.getOperand(0), extension.getType(), "",
                                 extension.getIterator());
      small->setMetadata(small_index_mark, llvm::MDNode::get(small->getContext(), {}));
    }
    use.set(small);
  }
}

}  // namespace

void widen_indices(llvm::Function& step) {
  const ShapeAnalysis shapes(step);
  std::vector<Instruction*> extensions;
  for (Instruction& instruction : llvm::instructions(step)) {
    if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(instruction) && shapes.needs_check(instruction) &&
        instruction.getOperand(0)->getType()->isIntegerTy(32) &&
        instruction.getType()->isIntegerTy(64)) {
      extensions.push_back(&instruction);
    }
  }
  Widener signed_widener(shapes, step, true);
  Widener unsigned_widener(shapes, step, false);
  for (Instruction* extension : extensions) {
    mark_shared_indices(*extension);
    if (extension->use_empty()) continue;
    const bool is_signed = llvm::isa<llvm::SExtInst>(extension) || extension->hasNonNeg();
    extension->replaceAllUsesWith(
        (is_signed ? signed_widener : unsigned_widener).widen(extension->getOperand(0)));
  }
  for (Instruction* extension : extensions) extension->eraseFromParent();
}

}  // namespace crosswarp::compiler::cpu
