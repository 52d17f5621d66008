// Instructions without side effects, for a whole warp.
#include "compiler/targets/cpu/warp_arithmetic.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/failure.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

/// What the source promises of a value, such as that it does not overflow, holds only for live
/// lanes.
Value* replay(WarpBuilder& builder, const Instruction& original, llvm::ArrayRef<Value*> operands,
              llvm::Type* type, bool keeps_promises) {
  Instruction* copy = builder.Insert(original.clone(), original.getName());
  for (const auto [index, operand] : llvm::enumerate(operands)) copy->setOperand(index, operand);
  copy->mutateType(type);
  if (!keeps_promises) {
    copy->dropPoisonGeneratingAnnotations();
    copy->dropUnknownNonDebugMetadata();
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(copy)) call->setAttributes({});
  }
  // Masks that are constant must be seen to be, for the code under them to be left out.
  llvm::Constant* folded = llvm::isa<llvm::CallInst>(copy)
                               ? nullptr
                               : llvm::ConstantFoldInstruction(copy, copy->getDataLayout());
  if (!folded) return copy;
  copy->eraseFromParent();
  return folded;
}

Value* compute_lane(WarpBuilder& builder, const Instruction& instruction,
                    llvm::ArrayRef<Lanes> operands, unsigned lane) {
  Values scalars;
  bool is_uniform = true;
  for (const Lanes& operand : operands) {
    scalars.push_back(builder.lane_of(operand, lane));
    is_uniform &= operand.shape.is_uniform();
  }
  return replay(builder, instruction, scalars, instruction.getType(), is_uniform);
}

/// x86 has no vector division of integers, but that of doubles is exact for 32 bits.
Value* divide_as_doubles(WarpBuilder& builder, unsigned opcode, Value* dividend, Value* divisor) {
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
  llvm::Type* reals = warp_type(builder.getDoubleTy());
  Value* quotient = builder.CreateFDiv(builder.CreateCast(to_real, dividend, reals),
                                       builder.CreateCast(to_real, divisor, reals));
  quotient = builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, quotient,
                                dividend->getType());
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

/// The same for 64 bits, where it is exact if no lane has an operand that is negative or long.
Value* divide_long(WarpBuilder& builder, const Instruction& division, Value* dividend,
                   Value* divisor) {
  constexpr unsigned exact_bits = 52;
  llvm::Type* integers = dividend->getType();
  llvm::Type* reals = warp_type(builder.getDoubleTy());
  // A short integer is the fraction of its sum with this. Only AVX-512 has conversions.
  llvm::Constant* bias = llvm::ConstantFP::get(reals, 0x1p52);
  Value* bias_bits = builder.CreateBitCast(bias, integers);
  const auto to_real = [&](Value* integer) {
    return builder.CreateFSub(builder.CreateBitCast(builder.CreateOr(integer, bias_bits), reals),
                              bias);
  };
  const auto as_doubles = [&] {
    Value* a = to_real(dividend);
    Value* b = to_real(divisor);
    Value* result = builder.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, builder.CreateFDiv(a, b));
    if (division.getOpcode() == Instruction::SRem || division.getOpcode() == Instruction::URem)
      result = builder.CreateFSub(a, builder.CreateFMul(result, b));
    return Values{builder.CreateXor(
        builder.CreateBitCast(builder.CreateFAdd(result, bias), integers), bias_bits)};
  };
  Value* both = builder.CreateFreeze(builder.CreateOr(dividend, divisor));
  return builder.branch(
      builder.all(builder.CreateIsNull(builder.CreateLShr(both, exact_bits))), as_doubles,
      [&] { return Values{replay(builder, division, {dividend, divisor}, integers, false)}; })[0];
}

Value* call_vector_intrinsic(WarpBuilder& builder, const llvm::CallInst& call,
                             llvm::ArrayRef<Lanes> operands) {
  Values arguments;
  llvm::SmallVector<llvm::Type*> types;
  for (const auto [index, operand] : llvm::enumerate(operands)) {
    const bool is_flag = call.paramHasAttr(index, llvm::Attribute::ImmArg);
    arguments.push_back(is_flag ? operand.heads[0] : builder.vector_of(operand));
    types.push_back(arguments.back()->getType());
  }
  llvm::SmallVector<llvm::Type*> overloads;
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id != llvm::Intrinsic::powi &&
      llvm::Intrinsic::getIntrinsicSignature(
          id, llvm::FunctionType::get(warp_type(call.getType()), types, false), overloads)) {
    return builder.CreateIntrinsic(id, overloads, arguments);
  }
  if (call.getType()->isStructTy())
    internal_error("no vector form of " + call.getCalledFunction()->getName());
  Value* result = llvm::PoisonValue::get(warp_type(call.getType()));
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    Values scalars = arguments;
    for (Value*& scalar : scalars) {
      if (scalar->getType()->isVectorTy()) scalar = builder.CreateExtractElement(scalar, lane);
    }
    result = builder.CreateInsertElement(
        result, replay(builder, call, scalars, call.getType(), false), lane);
  }
  return result;
}

Value* compute_vector(WarpBuilder& builder, const Instruction& instruction,
                      llvm::ArrayRef<Lanes> operands) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return call_vector_intrinsic(builder, *call, operands);
  const bool is_address = llvm::isa<llvm::GetElementPtrInst>(instruction);
  Values inputs;
  for (const auto [index, operand] : llvm::enumerate(operands)) {
    const bool may_be_scalar =
        is_address || (llvm::isa<llvm::SelectInst>(instruction) && index == 0);
    inputs.push_back(may_be_scalar && operand.shape.is_uniform() ? operand.heads[0]
                                                                 : builder.vector_of(operand));
  }
  if (is_address &&
      llvm::none_of(inputs, [](const Value* input) { return input->getType()->isVectorTy(); })) {
    inputs[0] = builder.vector_of(operands[0]);
  }
  if (instruction.isIntDivRem() && instruction.getType()->getIntegerBitWidth() <= 32 &&
      !llvm::isa<llvm::Constant>(inputs[1])) {
    return divide_as_doubles(builder, instruction.getOpcode(), inputs[0], inputs[1]);
  }
  if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy(64) &&
      builder.vector_bits() > 128) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
    if (!known || !known->getValue().isPowerOf2())
      return divide_long(builder, instruction, inputs[0], inputs[1]);
  }
  return replay(builder, instruction, inputs, warp_type(instruction.getType()), false);
}

bool is_signed_operation(const Instruction& instruction) {
  const auto* clamp = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&instruction);
  return clamp ? clamp->isSigned()
               : llvm::isa<llvm::SExtInst>(instruction) || instruction.isArithmeticShift();
}

/// Whether the two extreme lanes of the run at `head` are as far apart as the shape says.
Value* check_run(WarpBuilder& builder, const Instruction& instruction,
                 llvm::ArrayRef<Lanes> operands, const LaneShape& shape, unsigned head) {
  unsigned lowest = head;
  unsigned highest = head;
  for (unsigned lane = head; lane < warp_size && shape.head_of(lane) == head; ++lane) {
    if (shape.distance(lane) < shape.distance(lowest)) lowest = lane;
    if (shape.distance(lane) > shape.distance(highest)) highest = lane;
  }
  Value* low = compute_lane(builder, instruction, operands, lowest);
  Value* high = compute_lane(builder, instruction, operands, highest);
  Value* matches = builder.CreateICmpEQ(
      high, builder.advance(low, shape.distance(highest) - shape.distance(lowest)));
  if (instruction.isCast()) return matches;
  return builder.CreateAnd(matches, is_signed_operation(instruction)
                                        ? builder.CreateICmpSGE(high, low)
                                        : builder.CreateICmpUGE(high, low));
}

}  // namespace

Lanes emit_arithmetic(WarpBuilder& builder, const Instruction& instruction,
                      llvm::ArrayRef<Lanes> operands, const LaneShape& shape, bool needs_check) {
  if (shape.is_varying()) return Lanes::varying(compute_vector(builder, instruction, operands));
  llvm::Type* type = instruction.getType();
  if (type->isIntegerTy() && shape.is_constant(type->getIntegerBitWidth())) {
    return {shape, {llvm::ConstantInt::get(type, shape.offsets[0])}};
  }
  Lanes result{shape};
  for (const unsigned head : shape.heads())
    result.heads.push_back(compute_lane(builder, instruction, operands, head));
  if (!shape.guarded) return result;

  result.vector = compute_vector(builder, instruction, operands);
  result.intact = builder.getTrue();
  for (const Lanes& operand : operands) {
    if (operand.intact) result.intact = builder.CreateAnd(operand.intact, result.intact);
  }
  for (const unsigned head : shape.heads()) {
    if (needs_check)
      result.intact =
          builder.CreateAnd(check_run(builder, instruction, operands, shape, head), result.intact);
  }
  return result;
}

}  // namespace crosswarp::compiler::cpu
