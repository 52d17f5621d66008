// Rids a kernel of the vectors of single bits that LLVM makes of adjacent bools.
#include "compiler/passes/widen_bit_vectors.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace crosswarp::compiler {
namespace {

bool holds_whole_bytes_of_bits(const llvm::Type& type) {
  return type.isVectorTy() && type.isIntOrIntVectorTy(1) && type.getPrimitiveSizeInBits() % 8 == 0;
}

/// Whether the bits are another view of bytes, unlike those that a comparison of vectors gives.
bool views_bytes(const llvm::Value* bits, llvm::SmallPtrSetImpl<const llvm::Value*>& seen) {
  if (!seen.insert(bits).second || llvm::isa<llvm::Constant, llvm::BitCastInst>(bits)) return true;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(bits)) return load->isSimple();
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(bits)) {
    return llvm::all_of(phi->incoming_values(),
                        [&](const llvm::Value* value) { return views_bytes(value, seen); });
  }
  const auto* select = llvm::dyn_cast<llvm::SelectInst>(bits);
  return select && !select->getCondition()->getType()->isVectorTy() &&
         views_bytes(select->getTrueValue(), seen) && views_bytes(select->getFalseValue(), seen);
}

class BitVectors {
 public:
  explicit BitVectors(const llvm::DataLayout& layout) : layout_(layout) {}

  llvm::Value* bytes_of(llvm::Value* bits) {
    if (llvm::Value* known = bytes_.lookup(bits)) return known;
    llvm::Value* bytes = convert(bits);
    return bytes_[bits] = bytes;
  }

  /// Phis keep each other alive round a loop, so removing dead code would not take them.
  void remove_old_phis() const {
    for (const llvm::WeakVH& old : old_phis_) {
      if (old) llvm::RecursivelyDeleteDeadPHINode(llvm::cast<llvm::PHINode>(old));
    }
  }

 private:
  llvm::Value* convert(llvm::Value* bits) {
    llvm::IRBuilder<> builder(bits->getContext());
    llvm::Type* type = llvm::FixedVectorType::get(builder.getInt8Ty(),
                                                  bits->getType()->getPrimitiveSizeInBits() / 8);
    auto* source = llvm::dyn_cast<llvm::Instruction>(bits);
    if (!source) {
      return llvm::ConstantFoldCastOperand(llvm::Instruction::BitCast,
                                           llvm::cast<llvm::Constant>(bits), type, layout_);
    }
    builder.SetInsertPoint(source);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(source)) {
      llvm::PHINode* joined = builder.CreatePHI(type, phi->getNumIncomingValues());
      bytes_[phi] = joined;
      old_phis_.emplace_back(phi);
      for (const llvm::Use& value : phi->incoming_values()) {
        joined->addIncoming(bytes_of(value), phi->getIncomingBlock(value));
      }
      return joined;
    }
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(source)) {
      llvm::LoadInst* wider =
          builder.CreateAlignedLoad(type, load->getPointerOperand(), load->getAlign());
      llvm::copyMetadataForLoad(*wider, *load);
      return wider;
    }
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(source)) {
      llvm::Value* if_true = bytes_of(select->getTrueValue());
      return builder.CreateSelect(select->getCondition(), if_true,
                                  bytes_of(select->getFalseValue()));
    }
    return builder.CreateBitCast(llvm::cast<llvm::BitCastInst>(source)->getOperand(0), type);
  }

  const llvm::DataLayout& layout_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> bytes_;
  llvm::SmallVector<llvm::WeakVH> old_phis_;
};

}  // namespace

void widen_bit_vectors(llvm::Function& kernel) {
  BitVectors vectors(kernel.getDataLayout());
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    auto* element = llvm::dyn_cast<llvm::ExtractElementInst>(&instruction);
    if (!element || !holds_whole_bytes_of_bits(*element->getVectorOperandType())) continue;
    const auto* index = llvm::dyn_cast<llvm::ConstantInt>(element->getIndexOperand());
    llvm::SmallPtrSet<const llvm::Value*, 4> seen;
    if (!index || !views_bytes(element->getVectorOperand(), seen)) continue;
    llvm::IRBuilder<> builder(element);
    const std::uint64_t bit = index->getZExtValue();
    llvm::Value* byte =
        builder.CreateExtractElement(vectors.bytes_of(element->getVectorOperand()), bit / 8);
    // Simplifying would turn a truncation back into what this replaces.
    element->replaceAllUsesWith(builder.CreateIsNotNull(builder.CreateAnd(byte, 1U << bit % 8)));
    element->eraseFromParent();
  }
  vectors.remove_old_phis();
}

}  // namespace crosswarp::compiler
