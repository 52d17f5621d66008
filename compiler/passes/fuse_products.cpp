// Contracts as Clang does within an expression: the left product first, and through a negation.
#include "compiler/passes/fuse_products.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace crosswarp::compiler {
namespace {

/// Null unless `value` is such an operation, and serves only one other.
const llvm::Instruction* sole_operation(const llvm::Value* value, unsigned opcode) {
  const auto* operation = llvm::dyn_cast<llvm::Instruction>(value);
  return operation && operation->getOpcode() == opcode && operation->hasOneUse() ? operation
                                                                                 : nullptr;
}

bool fuse_operand(llvm::Instruction& sum, unsigned side) {
  const llvm::Value* term = sum.getOperand(side);
  const llvm::Instruction* negation = sole_operation(term, llvm::Instruction::FNeg);
  const llvm::Instruction* product =
      sole_operation(negation ? negation->getOperand(0) : term, llvm::Instruction::FMul);
  if (!product || !product->hasAllowContract()) return false;

  llvm::IRBuilder<> builder(&sum);
  const bool subtracts = sum.getOpcode() == llvm::Instruction::FSub;
  llvm::Value* factor = product->getOperand(0);
  llvm::Value* addend = sum.getOperand(1 - side);
  if ((negation != nullptr) != (subtracts && side == 1)) factor = builder.CreateFNeg(factor);
  if (subtracts && side == 0) addend = builder.CreateFNeg(addend);
  llvm::Value* fused = builder.CreateIntrinsic(llvm::Intrinsic::fmuladd, sum.getType(),
                                               {factor, product->getOperand(1), addend});
  fused->takeName(&sum);
  sum.replaceAllUsesWith(fused);
  llvm::RecursivelyDeleteTriviallyDeadInstructions(&sum);
  return true;
}

}  // namespace

void fuse_products(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> sums;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const unsigned opcode = instruction.getOpcode();
    if ((opcode == llvm::Instruction::FAdd || opcode == llvm::Instruction::FSub) &&
        instruction.hasAllowContract()) {
      sums.push_back(&instruction);
    }
  }
  for (llvm::Instruction* sum : sums) {
    if (!fuse_operand(*sum, 0)) fuse_operand(*sum, 1);
  }
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.setHasAllowContract(false);
  }
}

}  // namespace crosswarp::compiler
