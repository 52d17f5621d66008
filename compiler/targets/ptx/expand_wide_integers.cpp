// Divides by shifting, and converts in two halves of 64 bits.
#include "compiler/targets/ptx/expand_wide_integers.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace crosswarp::compiler {
namespace {

bool is_wide_integer(const llvm::Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() > 64;
}

/// The top 64 bits, with a mark in the last for any that are dropped, round as the whole does.
llvm::Value* magnitude_to_real(llvm::IRBuilder<>& builder, llvm::Value* whole, llvm::Type* real) {
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* high = builder.CreateTrunc(builder.CreateLShr(whole, 64), word);
  llvm::Value* dropped = builder.CreateSub(
      builder.getInt64(64),
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, high, builder.getFalse()));
  llvm::Value* shift = builder.CreateZExt(dropped, whole->getType());
  llvm::Value* top = builder.CreateLShr(whole, shift);
  llvm::Value* inexact = builder.CreateICmpNE(builder.CreateShl(top, shift), whole);
  top = builder.CreateOr(builder.CreateTrunc(top, word), builder.CreateZExt(inexact, word));
  llvm::Value* scale = builder.CreateBitCast(
      builder.CreateShl(builder.CreateAdd(dropped, builder.getInt64(1023)), 52),
      builder.getDoubleTy());
  return builder.CreateFMul(builder.CreateUIToFP(top, real), builder.CreateFPCast(scale, real));
}

llvm::Value* real_to_magnitude(llvm::IRBuilder<>& builder, llvm::Value* real) {
  llvm::Type* type = real->getType();
  const auto to_word = [&](llvm::Value* part) {
    return builder.CreateZExt(builder.CreateFPToUI(part, builder.getInt64Ty()),
                              builder.getInt128Ty());
  };
  llvm::Value* high = builder.CreateUnaryIntrinsic(
      llvm::Intrinsic::trunc, builder.CreateFMul(real, llvm::ConstantFP::get(type, 0x1p-64)));
  llvm::Value* low =
      builder.CreateFSub(real, builder.CreateFMul(high, llvm::ConstantFP::get(type, 0x1p64)));
  return builder.CreateOr(builder.CreateShl(to_word(high), 64), to_word(low));
}

llvm::Value* expand_conversion(llvm::Instruction& cast) {
  llvm::IRBuilder<> builder(&cast);
  llvm::Value* from = cast.getOperand(0);
  if (llvm::isa<llvm::UIToFPInst>(cast)) {
    return magnitude_to_real(builder, builder.CreateZExt(from, builder.getInt128Ty()),
                             cast.getType());
  }
  if (llvm::isa<llvm::SIToFPInst>(cast)) {
    from = builder.CreateSExt(from, builder.getInt128Ty());
    llvm::Value* negative = builder.CreateIsNeg(from);
    llvm::Value* real = magnitude_to_real(
        builder, builder.CreateSelect(negative, builder.CreateNeg(from), from), cast.getType());
    return builder.CreateSelect(negative, builder.CreateFNeg(real), real);
  }
  llvm::Value* whole =
      real_to_magnitude(builder, builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, from));
  llvm::Value* negative = builder.CreateFCmpOLT(from, llvm::ConstantFP::getZero(from->getType()));
  return builder.CreateTrunc(builder.CreateSelect(negative, builder.CreateNeg(whole), whole),
                             cast.getType());
}

}  // namespace

void expand_wide_integers(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> found;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const bool converts =
        llvm::isa<llvm::UIToFPInst, llvm::SIToFPInst, llvm::FPToUIInst, llvm::FPToSIInst>(
            instruction);
    if ((converts || instruction.isIntDivRem()) &&
        (is_wide_integer(&instruction) || is_wide_integer(instruction.getOperand(0)))) {
      found.push_back(&instruction);
    }
  }
  for (llvm::Instruction* instruction : found) {
    auto* division = llvm::dyn_cast<llvm::BinaryOperator>(instruction);
    if (!division) {
      instruction->replaceAllUsesWith(expand_conversion(*instruction));
      instruction->eraseFromParent();
    } else if (division->getOpcode() == llvm::Instruction::UDiv ||
               division->getOpcode() == llvm::Instruction::SDiv) {
      llvm::expandDivision(division);
    } else {
      llvm::expandRemainder(division);
    }
  }
}

}  // namespace crosswarp::compiler
