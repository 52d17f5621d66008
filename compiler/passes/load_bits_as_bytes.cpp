#include "compiler/passes/load_bits_as_bytes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace crosswarp::compiler {

void load_bits_as_bytes(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    auto* type = load ? llvm::dyn_cast<llvm::FixedVectorType>(load->getType()) : nullptr;
    if (!type || !type->isIntOrIntVectorTy(1)) continue;
    llvm::IRBuilder<> builder(load);
    const unsigned count = type->getNumElements();
    llvm::Value* bytes =
        builder.CreateAlignedLoad(llvm::FixedVectorType::get(builder.getInt8Ty(), (count + 7) / 8),
                                  load->getPointerOperand(), load->getAlign(), load->isVolatile());
    llvm::Value* bits = llvm::PoisonValue::get(type);
    for (unsigned bit = 0; bit < count; ++bit) {
      llvm::Value* rest = builder.CreateLShr(builder.CreateExtractElement(bytes, bit / 8), bit % 8);
      bits = builder.CreateInsertElement(bits, builder.CreateTrunc(rest, builder.getInt1Ty()), bit);
    }
    load->replaceAllUsesWith(bits);
    load->eraseFromParent();
  }
}

}  // namespace crosswarp::compiler
