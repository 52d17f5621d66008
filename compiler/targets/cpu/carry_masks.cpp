// Chooses how masks travel between basic blocks on a machine without mask registers.
#include "compiler/targets/cpu/carry_masks.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

namespace crosswarp::compiler::cpu {

void carry_masks_as_bytes(llvm::Function& function) {
  using llvm::Instruction;
  using llvm::Value;
  std::vector<Instruction*> masks;
  for (Instruction& instruction : llvm::instructions(function)) {
    if (instruction.getType()->isVectorTy() && instruction.getType()->isIntOrIntVectorTy(1)) {
      masks.push_back(&instruction);
    }
  }

  llvm::IRBuilder<> builder(function.getContext());
  const auto widen = [&](Value* mask) {
    return builder.CreateSExt(mask, mask->getType()->getWithNewBitWidth(8));
  };
  llvm::DenseMap<Value*, Value*> bytes_of;
  for (Instruction* mask : masks) {
    builder.SetInsertPoint(llvm::isa<llvm::PHINode>(mask) ? mask : mask->getNextNode());
    bytes_of[mask] = llvm::isa<llvm::PHINode>(mask)
                         ? builder.CreatePHI(mask->getType()->getWithNewBitWidth(8), 2)
                         : widen(mask);
  }

  for (Instruction* mask : masks) {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(mask);
    for (unsigned index = 0; phi && index < phi->getNumIncomingValues(); ++index) {
      Value* incoming = phi->getIncomingValue(index);
      llvm::cast<llvm::PHINode>(bytes_of[phi])
          ->addIncoming(llvm::isa<llvm::Constant>(incoming) ? widen(incoming) : bytes_of[incoming],
                        phi->getIncomingBlock(index));
    }
  }
  for (Instruction* mask : masks) {
    for (llvm::Use& use : llvm::make_early_inc_range(mask->uses())) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      if (llvm::isa<llvm::PHINode>(user)) {
        use.set(llvm::PoisonValue::get(mask->getType()));
      } else if (llvm::isa<llvm::PHINode>(mask) || user->getParent() != mask->getParent()) {
        builder.SetInsertPoint(user);
        use.set(builder.CreateIsNeg(bytes_of[mask]));
      }
    }
  }
  for (Instruction* mask : masks) {
    auto* bytes = llvm::cast<Instruction>(bytes_of[mask]);
    if (llvm::isa<llvm::PHINode>(mask)) mask->eraseFromParent();
    if (bytes->use_empty()) bytes->eraseFromParent();
  }
}

}  // namespace crosswarp::compiler::cpu
