// Takes a kernel's own vector values apart.
#include "compiler/targets/cpu/split_vectors.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

#include "compiler/failure.hpp"
#include "compiler/passes/run_passes.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;

bool has_vectors(const llvm::Instruction& instruction) {
  const auto is_vector = [](const Value* value) { return value->getType()->isVectorTy(); };
  return is_vector(&instruction) || llvm::any_of(instruction.operand_values(), is_vector);
}

/// Spells a cast to or from a vector with shifts, which LLVM's scalariser does not.
Value* expand_cast(llvm::BitCastInst& cast) {
  llvm::IRBuilder<> builder(&cast);
  llvm::Type* whole = builder.getIntNTy(cast.getType()->getPrimitiveSizeInBits());
  Value* bits = cast.getOperand(0);
  if (auto* from = llvm::dyn_cast<llvm::FixedVectorType>(cast.getSrcTy())) {
    const std::uint64_t width = from->getScalarSizeInBits();
    bits = llvm::ConstantInt::get(whole, 0);
    for (std::uint64_t index = 0; index < from->getNumElements(); ++index) {
      // One undefined element must not spoil its neighbours.
      Value* element =
          builder.CreateFreeze(builder.CreateExtractElement(cast.getOperand(0), index));
      element = builder.CreateZExt(builder.CreateBitCast(element, builder.getIntNTy(width)), whole);
      bits = builder.CreateOr(builder.CreateShl(element, index * width), bits);
    }
  }
  auto* to = llvm::dyn_cast<llvm::FixedVectorType>(cast.getDestTy());
  if (!to) return builder.CreateBitCast(bits, cast.getDestTy());

  const std::uint64_t width = to->getScalarSizeInBits();
  bits = builder.CreateBitCast(bits, whole);
  Value* result = llvm::PoisonValue::get(to);
  for (std::uint64_t index = 0; index < to->getNumElements(); ++index) {
    Value* element =
        builder.CreateTrunc(builder.CreateLShr(bits, index * width), builder.getIntNTy(width));
    result = builder.CreateInsertElement(
        result, builder.CreateBitCast(element, to->getElementType()), index);
  }
  return result;
}

/// Applies an intrinsic to one element at a time; the scalariser knows only some of them.
Value* expand_intrinsic(llvm::IntrinsicInst& call, llvm::FixedVectorType& type) {
  llvm::IRBuilder<> builder(&call);
  Value* result = llvm::PoisonValue::get(&type);
  for (std::uint64_t index = 0; index < type.getNumElements(); ++index) {
    llvm::SmallVector<Value*> operands(call.args());
    for (Value*& operand : operands) {
      if (operand->getType()->isVectorTy()) operand = builder.CreateExtractElement(operand, index);
    }
    Value* element =
        builder.CreateIntrinsic(type.getElementType(), call.getIntrinsicID(), operands);
    result = builder.CreateInsertElement(result, element, index);
  }
  return result;
}

}  // namespace

void split_vectors(llvm::Function& kernel) {
  if (llvm::none_of(llvm::instructions(kernel), has_vectors)) return;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (!has_vectors(instruction)) continue;
    auto* type = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
    Value* expanded = nullptr;
    if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(&instruction)) {
      const bool by_element =
          type && cast->getSrcTy()->isVectorTy() &&
          type->getScalarSizeInBits() == cast->getSrcTy()->getScalarSizeInBits();
      if (!by_element) expanded = expand_cast(*cast);
    } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction); call && type) {
      expanded = expand_intrinsic(*call, *type);
    }
    if (!expanded) continue;
    instruction.replaceAllUsesWith(expanded);
    instruction.eraseFromParent();
  }

  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  // The scalariser leaves volatile accesses whole.
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (!has_vectors(instruction)) continue;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) load->setVolatile(false);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) store->setVolatile(false);
  }
  llvm::ScalarizerPass scalariser;
  scalariser.setScalarizeLoadStore(true);
  scalariser.setScalarizeVariableInsertExtract(true);
  scalariser.run(kernel, analyses);
  run_passes(*kernel.getParent(), "function(instsimplify,adce)");

  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (has_vectors(instruction)) refuse(instruction, "this operation on a vector");
  }
}

}  // namespace crosswarp::compiler::cpu
