// Tells which elements of a vector in memory the source really touches.
#include "compiler/passes/accessed_parts.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/expand_copies.hpp"

namespace crosswarp::compiler {
namespace {

/// What is too long for the masks counts as one part.
std::uint32_t part_count(const llvm::Type& type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
  const bool has_parts =
      vector && vector->getNumElements() <= 16 && vector->getScalarSizeInBits() >= 8;
  return has_parts ? vector->getNumElements() : 1;
}

std::uint32_t all_parts(const llvm::Type& type) { return (1U << part_count(type)) - 1; }

/// The elements of one operand that its user reads, or passes on.
std::uint32_t parts_taken(const llvm::Use& use) {
  const std::uint32_t count = part_count(*use->getType());
  const std::uint32_t all = all_parts(*use->getType());
  const llvm::User* user = use.getUser();
  if (count == 1) return all;
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(user)) {
    std::uint32_t taken = 0;
    for (const int source : shuffle->getShuffleMask()) {
      if (source >= 0 && source / count == use.getOperandNo()) taken |= 1U << source % count;
    }
    return taken;
  }
  if (!llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(user)) return all;
  const auto* index = llvm::dyn_cast<llvm::ConstantInt>(user->operands().end()[-1]);
  if (!index || index->uge(count)) return all;
  const std::uint32_t chosen = 1U << index->getZExtValue();
  return llvm::isa<llvm::ExtractElementInst>(user) ? chosen : all & ~chosen;
}

/// The load whose value `store` puts back, with some elements replaced.
const llvm::LoadInst* load_put_back(const llvm::StoreInst& store) {
  const auto* merge = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  if (!llvm::isa_and_present<llvm::InsertElementInst, llvm::ShuffleVectorInst>(merge))
    return nullptr;
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(merge->getOperand(0));
  if (!load || !load->hasOneUse() || !merge->hasOneUse() || load->getType() != merge->getType() ||
      load->getPointerOperand() != store.getPointerOperand() || part_count(*load->getType()) == 1) {
    return nullptr;
  }
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(merge);
  if (!shuffle) return llvm::isa<llvm::ConstantInt>(merge->getOperand(2)) ? load : nullptr;
  const llvm::ArrayRef<int> sources = shuffle->getShuffleMask();
  for (int place = 0; place < std::ssize(sources); ++place) {
    if (sources[place] != place && sources[place] < std::ssize(sources)) return nullptr;
  }
  return load;
}

bool is_put_back(const llvm::LoadInst& load) {
  if (!load.hasOneUse() || !load.user_back()->hasOneUse()) return false;
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(load.user_back()->user_back());
  return store && load_put_back(*store) == &load;
}

/// Clang stores a bit field by loading its neighbours too.
bool starts_bit_field_store(const llvm::LoadInst& load) {
  if (!load.hasOneUse()) return false;
  const llvm::User* cleared = load.user_back();
  if (!cleared->getName().starts_with("bf.clear") || !cleared->hasOneUse()) return false;
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(cleared->user_back());
  return store ? store->getPointerOperand() == load.getPointerOperand()
               : cleared->user_back()->getName().starts_with("bf.set");
}

/// Whether the value does no more than travel to stores, as the padding of a struct does.
bool is_only_passed_on(const llvm::Use& first) {
  llvm::SetVector<const llvm::Use*> uses;
  uses.insert(&first);
  for (std::size_t index = 0; index < uses.size(); ++index) {
    const llvm::User* user = uses[index]->getUser();
    const bool is_first_operand = uses[index]->getOperandNo() == 0;
    if (llvm::isa<llvm::StoreInst>(user) && is_first_operand) continue;
    const bool carries =
        llvm::isa<llvm::PHINode, llvm::BitCastInst, llvm::FreezeInst, llvm::InsertElementInst,
                  llvm::ExtractElementInst, llvm::ShuffleVectorInst, llvm::InsertValueInst,
                  llvm::ExtractValueInst>(user) ||
        (llvm::isa<llvm::SelectInst>(user) && !is_first_operand);
    if (!carries) return false;
    for (const llvm::Use& next : user->uses()) uses.insert(&next);
  }
  return true;
}

AccessedParts parts_of_load(const llvm::LoadInst& load) {
  const llvm::Type& type = *load.getType();
  AccessedParts parts{part_count(type), 0, 0};
  if (is_put_back(load)) return parts;
  if (starts_bit_field_store(load)) return {};
  for (const llvm::Use& use : load.uses()) {
    parts.touched |= parts_taken(use);
    if (!is_only_passed_on(use)) parts.needed |= parts_taken(use);
  }
  const bool may_be_padding = load.hasMetadata(copy_mark) && type.isIntegerTy();
  // Of a value that is only moved, the first part speaks for all.
  if (parts.needed == 0 && !may_be_padding) parts.needed = parts.touched & -parts.touched;
  return parts;
}

void narrow_if_indexed(llvm::LoadInst& load) {
  if (!load.hasOneUse() || llvm::isa<llvm::AllocaInst>(load.getPointerOperand())) return;
  llvm::Instruction* next = load.user_back();
  if (!llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(next) ||
      next->getOperand(0) != &load || part_count(*load.getType()) == 1) {
    return;
  }
  llvm::Value* index = next->operands().end()[-1];
  auto* store = llvm::dyn_cast<llvm::StoreInst>(next->getNextNode());
  const bool inserts = llvm::isa<llvm::InsertElementInst>(next);
  const bool puts_back = store && next->hasOneUse() && store->getValueOperand() == next &&
                         store->getPointerOperand() == load.getPointerOperand();
  if (llvm::isa<llvm::Constant>(index) || (inserts && !puts_back)) return;

  llvm::IRBuilder<> builder(next);
  llvm::Type* element = load.getType()->getScalarType();
  llvm::Value* address = builder.CreateGEP(element, load.getPointerOperand(), index);
  const llvm::Align alignment =
      llvm::commonAlignment(load.getAlign(), element->getScalarSizeInBits() / 8);
  if (inserts) {
    builder.CreateAlignedStore(next->getOperand(1), address, alignment, store->isVolatile());
    store->eraseFromParent();
  } else {
    next->replaceAllUsesWith(
        builder.CreateAlignedLoad(element, address, alignment, load.isVolatile()));
  }
  next->eraseFromParent();
  load.eraseFromParent();
}

}  // namespace

void narrow_indexed_vectors(llvm::Module& module) {
  std::vector<llvm::LoadInst*> loads;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) loads.push_back(load);
    }
  }
  for (llvm::LoadInst* load : loads) narrow_if_indexed(*load);
}

AccessedParts accessed_parts(const llvm::Instruction& access) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) return parts_of_load(*load);
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  const llvm::LoadInst* old = store ? load_put_back(*store) : nullptr;
  if (!old) return {};
  return {part_count(*old->getType()),
          all_parts(*old->getType()) & ~parts_taken(*old->use_begin())};
}

}  // namespace crosswarp::compiler
