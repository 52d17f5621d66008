// Computes each scalar that is taken from an aggregate without the aggregate.
#include "compiler/passes/split_aggregates.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace crosswarp::compiler {
namespace {

using Path = llvm::SmallVector<unsigned, 4>;

/// Whether splitting leaves `instruction` without a use.
bool is_split(const llvm::Instruction& instruction) {
  return instruction.getType()->isAggregateType() &&
         llvm::isa<llvm::InsertValueInst, llvm::ExtractValueInst, llvm::LoadInst, llvm::PHINode,
                   llvm::SelectInst, llvm::FreezeInst, llvm::WithOverflowInst>(instruction);
}

/// The address and alignment of a part of an aggregate in memory.
std::pair<llvm::Value*, llvm::Align> locate(llvm::IRBuilderBase& builder, llvm::Instruction& access,
                                            const Path& path) {
  llvm::SmallVector<llvm::Value*> indices{builder.getInt32(0)};
  for (const unsigned index : path) indices.push_back(builder.getInt32(index));
  const std::int64_t offset =
      access.getDataLayout().getIndexedOffsetInType(llvm::getLoadStoreType(&access), indices);
  return {builder.CreateInBoundsPtrAdd(llvm::getLoadStorePointerOperand(&access),
                                       builder.getInt64(offset)),
          commonAlignment(llvm::getLoadStoreAlignment(&access), offset)};
}

llvm::Value* overflows(llvm::IRBuilderBase& builder, llvm::WithOverflowInst& call,
                       llvm::Value* result) {
  llvm::Value* left = call.getLHS();
  llvm::Value* right = call.getRHS();
  const auto less = call.isSigned() ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_ULT;
  llvm::Value* zero = llvm::Constant::getNullValue(left->getType());
  if (call.getBinaryOp() != llvm::Instruction::Mul) {
    const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
    return builder.CreateXor(builder.CreateICmp(less, adds ? result : left, adds ? left : result),
                             builder.CreateICmp(less, right, zero));
  }
  if (!call.isSigned()) {
    llvm::Value* divisor = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::umax, left, llvm::ConstantInt::get(left->getType(), 1));
    return builder.CreateAnd(builder.CreateIsNotNull(left),
                             builder.CreateICmpNE(builder.CreateUDiv(result, divisor), right));
  }
  llvm::Type* wide = left->getType()->getExtendedType();
  return builder.CreateICmpNE(
      builder.CreateMul(builder.CreateSExt(left, wide), builder.CreateSExt(right, wide)),
      builder.CreateSExt(result, wide));
}

class Splitter {
 public:
  /// The scalar at `path` in `whole`.
  llvm::Value* part(llvm::Value* whole, const Path& path) {
    if (path.empty()) return whole;
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(whole)) {
      for (const unsigned index : path) constant = constant->getAggregateElement(index);
      return constant;
    }
    if (const auto known = parts.find({whole, path}); known != parts.end()) return known->second;
    llvm::Value* value = compute(*llvm::cast<llvm::Instruction>(whole), path);
    return parts[{whole, path}] = value;
  }

  void store_parts(llvm::StoreInst& store, llvm::Type* type, Path& path) {
    if (!type->isAggregateType()) {
      llvm::IRBuilder<> builder(&store);
      const auto [address, alignment] = locate(builder, store, path);
      builder.CreateAlignedStore(part(store.getValueOperand(), path), address, alignment,
                                 store.isVolatile());
      return;
    }
    const unsigned count =
        type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
    for (unsigned index = 0; index < count; ++index) {
      path.push_back(index);
      store_parts(store, llvm::ExtractValueInst::getIndexedType(type, index), path);
      path.pop_back();
    }
  }

 private:
  llvm::Value* compute(llvm::Instruction& whole, const Path& path) {
    llvm::Type* type = llvm::ExtractValueInst::getIndexedType(whole.getType(), path);
    llvm::IRBuilder<> builder(&whole);
    if (auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&whole)) {
      const std::size_t depth = insert->getNumIndices();
      return llvm::ArrayRef(path).take_front(depth) == insert->getIndices()
                 ? part(insert->getInsertedValueOperand(), Path(path.begin() + depth, path.end()))
                 : part(insert->getAggregateOperand(), path);
    }
    if (auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&whole)) {
      Path longer(extract->getIndices());
      longer.append(path);
      return part(extract->getAggregateOperand(), longer);
    }
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&whole)) {
      const auto [address, alignment] = locate(builder, whole, path);
      return builder.CreateAlignedLoad(type, address, alignment, load->isVolatile());
    }
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&whole)) {
      llvm::PHINode* narrow = builder.CreatePHI(type, phi->getNumIncomingValues());
      parts[{phi, path}] = narrow;
      for (const auto& [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        narrow->addIncoming(part(value, path), block);
      }
      return narrow;
    }
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&whole)) {
      llvm::Value* chosen = part(select->getTrueValue(), path);
      return builder.CreateSelect(select->getCondition(), chosen,
                                  part(select->getFalseValue(), path));
    }
    if (llvm::isa<llvm::FreezeInst>(whole))
      return builder.CreateFreeze(part(whole.getOperand(0), path));
    if (auto* call = llvm::dyn_cast<llvm::WithOverflowInst>(&whole)) {
      return path.front() == 1
                 ? overflows(builder, *call, part(call, {0}))
                 : builder.CreateBinOp(call->getBinaryOp(), call->getLHS(), call->getRHS());
    }
    builder.SetInsertPoint(whole.getNextNode());
    return builder.CreateExtractValue(&whole, path);
  }

  /// Tracked, since a part may be an extractvalue that is replaced later.
  std::map<std::pair<llvm::Value*, Path>, llvm::WeakTrackingVH> parts;
};

}  // namespace

void split_aggregates(llvm::Function& function) {
  std::vector<llvm::Instruction*> obsolete;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const bool takes_apart = llvm::isa<llvm::ExtractValueInst, llvm::StoreInst>(instruction) &&
                             instruction.getOperand(0)->getType()->isAggregateType();
    if (takes_apart || is_split(instruction)) obsolete.push_back(&instruction);
  }

  Splitter splitter;
  for (llvm::Instruction* instruction : obsolete) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction)) {
      Path path;
      splitter.store_parts(*store, store->getValueOperand()->getType(), path);
    } else if (!is_split(*instruction)) {
      auto& extract = *llvm::cast<llvm::ExtractValueInst>(instruction);
      extract.replaceAllUsesWith(
          splitter.part(extract.getAggregateOperand(), Path(extract.getIndices())));
    }
  }
  for (llvm::Instruction* instruction : obsolete) instruction->dropAllReferences();
  for (llvm::Instruction* instruction : obsolete) instruction->eraseFromParent();
}

}  // namespace crosswarp::compiler
