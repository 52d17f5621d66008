// Makes x86 as forgiving as a GPU where C++ leaves a result undefined.
#include "compiler/targets/cpu/define_arithmetic.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

Value* divide_safely(llvm::BinaryOperator& division) {
  const Instruction::BinaryOps opcode = division.getOpcode();
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(division.getOperand(1));
  if (known && !known->isZero() && !(is_signed && known->isMinusOne())) return nullptr;

  llvm::IRBuilder<> builder(&division);
  llvm::Type* type = division.getType();
  Value* dividend = division.getOperand(0);
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Value* traps = builder.CreateIsNull(divisor);
  if (is_signed) {
    Value* negates = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
    traps = builder.CreateOr(traps, negates);
    if (opcode == Instruction::SDiv) {
      dividend = builder.CreateSelect(negates, builder.CreateNeg(dividend), dividend);
    }
  }
  return builder.CreateBinOp(opcode, dividend,
                             builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

/// Written out, because LLVM's saturating intrinsics go element by element on x86.
Value* convert_saturating(Instruction& conversion, bool is_signed, unsigned bits) {
  llvm::IRBuilder<> builder(&conversion);
  Value* real = conversion.getOperand(0);
  llvm::Type* type = builder.getIntNTy(bits);
  const double limit = std::ldexp(1.0, static_cast<int>(is_signed ? bits - 1 : bits));
  const auto bound = [&](double value) { return llvm::ConstantFP::get(real->getType(), value); };

  Value* result = is_signed ? builder.CreateFPToSI(real, type) : builder.CreateFPToUI(real, type);
  result = builder.CreateSelect(builder.CreateFCmpOGE(real, bound(limit)),
                                builder.getInt(is_signed ? llvm::APInt::getSignedMaxValue(bits)
                                                         : llvm::APInt::getMaxValue(bits)),
                                result);
  if (is_signed) {
    result = builder.CreateSelect(builder.CreateFCmpOLE(real, bound(-limit)),
                                  builder.getInt(llvm::APInt::getSignedMinValue(bits)), result);
  }
  Value* is_zero =
      is_signed ? builder.CreateFCmpUNO(real, real) : builder.CreateFCmpULE(real, bound(0));
  return builder.CreateTrunc(builder.CreateSelect(is_zero, llvm::ConstantInt::get(type, 0), result),
                             conversion.getType());
}

Value* define(Instruction& instruction) {
  if (instruction.isIntDivRem())
    return divide_safely(llvm::cast<llvm::BinaryOperator>(instruction));
  // Operands are disjoint only in live lanes, and a sum keeps the others in line with them.
  if (const auto* bits = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&instruction);
      bits && bits->isDisjoint()) {
    return llvm::IRBuilder<>(&instruction)
        .CreateAdd(bits->getOperand(0), bits->getOperand(1), "", true, true);
  }
  const unsigned bits = instruction.getType()->getScalarSizeInBits();
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    // A GPU converts to 32 bits, and a narrower type takes the low ones.
    return convert_saturating(instruction, llvm::isa<llvm::FPToSIInst>(instruction),
                              std::max(bits, 32U));
  }
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const llvm::Intrinsic::ID id = call->getIntrinsicID();
    if (id == llvm::Intrinsic::fptosi_sat || id == llvm::Intrinsic::fptoui_sat) {
      return convert_saturating(instruction, id == llvm::Intrinsic::fptosi_sat, bits);
    }
  }
  return nullptr;
}

}  // namespace

void define_arithmetic(llvm::Function& function) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (Value* defined = define(instruction)) {
      instruction.replaceAllUsesWith(defined);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace crosswarp::compiler::cpu
