// Gives each use of a constant expression its own instructions.
#include "compiler/passes/expand_constants.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace crosswarp::compiler {
namespace {

/// An instruction, not yet inserted, that computes the outermost step of `value`; or null.
llvm::Instruction* outermost_step(llvm::Value& value) {
  if (auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&value)) {
    return expression->getAsInstruction();
  }
  auto* vector = llvm::dyn_cast<llvm::ConstantVector>(&value);
  if (!vector) return nullptr;
  llvm::SmallVector<llvm::Constant*> elements;
  for (llvm::Value* element : vector->operands())
    elements.push_back(llvm::cast<llvm::Constant>(element));
  auto* symbolic = llvm::find_if_not(elements, llvm::IsaPred<llvm::ConstantData>);
  if (symbolic == elements.end()) return nullptr;
  llvm::Constant* element =
      std::exchange(*symbolic, llvm::PoisonValue::get((*symbolic)->getType()));
  return llvm::InsertElementInst::Create(
      llvm::ConstantVector::get(elements), element,
      llvm::ConstantInt::get(llvm::Type::getInt32Ty(value.getContext()),
                             symbolic - elements.begin()));
}

void expand_operands(llvm::Instruction& user) {
  auto* phi = llvm::dyn_cast<llvm::PHINode>(&user);
  for (llvm::Use& operand : user.operands()) {
    llvm::Instruction* step = outermost_step(*operand);
    if (!step) continue;
    step->insertBefore(phi ? phi->getIncomingBlock(operand)->getTerminator() : &user);
    step->setDebugLoc(user.getDebugLoc());
    if (phi) {
      phi->setIncomingValueForBlock(step->getParent(), step);
    } else {
      operand = step;
    }
    expand_operands(*step);
  }
}

}  // namespace

void expand_constants(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) expand_operands(instruction);
}

}  // namespace crosswarp::compiler
