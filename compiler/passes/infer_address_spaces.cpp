// LLVM's inference stops at pointers that come from memory or from integers. This finds the spaces
// of those that it can, and then runs it.
#include "compiler/passes/infer_address_spaces.hpp"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/expand_constants.hpp"
#include "compiler/passes/machine_code.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"

namespace crosswarp::compiler {
namespace {

/// A set of address spaces, by bit. Private memory has the generic space's.
using Spaces = unsigned;
constexpr Spaces only(unsigned space) { return 1U << space; }

llvm::SmallVector<const llvm::Value*> objects_of(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  return objects;
}

bool is_opaque_pointer(const llvm::Value& value) {
  return llvm::isa<llvm::LoadInst, llvm::IntToPtrInst>(value) && value.getType()->isPointerTy() &&
         value.getType()->getPointerAddressSpace() == generic_space;
}

/// Collects the pointers that an integer is computed from; loaded numbers are taken for offsets.
void collect_bases(llvm::Value& number, llvm::SmallVectorImpl<llvm::Value*>& bases, int depth = 6) {
  if (auto* cast = llvm::dyn_cast<llvm::PtrToIntOperator>(&number)) {
    bases.push_back(cast->getPointerOperand());
  } else if (auto* step = llvm::dyn_cast<llvm::BinaryOperator>(&number); step && depth > 0) {
    collect_bases(*step->getOperand(0), bases, depth - 1);
    collect_bases(*step->getOperand(1), bases, depth - 1);
  }
}

/// Whether `number` is the one address in it with something added, or with low bits changed.
bool stays_near_base(llvm::Value& number) {
  const auto* step = llvm::dyn_cast<llvm::BinaryOperator>(&number);
  if (!step) return llvm::isa<llvm::PtrToIntOperator>(number);
  const auto* mask = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(1));
  switch (step->getOpcode()) {
    case llvm::Instruction::Add:
      return stays_near_base(*step->getOperand(0)) || stays_near_base(*step->getOperand(1));
    case llvm::Instruction::Sub: return stays_near_base(*step->getOperand(0));
    case llvm::Instruction::And:
      return mask && mask->isNegative() && stays_near_base(*step->getOperand(0));
    default: return false;
  }
}

/// Code aligns a pointer by way of an integer; this makes the result an offset from that pointer.
void rebase(llvm::IntToPtrInst& cast) {
  llvm::Value* number = cast.getOperand(0);
  llvm::SmallVector<llvm::Value*> bases;
  collect_bases(*number, bases);
  if (bases.size() != 1 || bases[0]->getType() != cast.getType() || !stays_near_base(*number))
    return;
  llvm::IRBuilder<> builder(&cast);
  cast.replaceAllUsesWith(builder.CreatePtrAdd(
      bases[0], builder.CreateSub(number, builder.CreatePtrToInt(bases[0], number->getType()))));
  cast.eraseFromParent();
}

/// Whether an address as an integer may be turned back into a pointer somewhere.
bool is_kept(const llvm::Value& number, int depth = 8) {
  return depth == 0 || llvm::any_of(number.users(), [&](const llvm::User* user) {
           if (llvm::isa<llvm::ICmpInst, llvm::GetElementPtrInst>(user)) return false;
           return !llvm::isa<llvm::BinaryOperator>(user) || is_kept(*user, depth - 1);
         });
}

/// Follows pointers through memory. A private array whose address goes nowhere is followed on its
/// own; all other memory, and all integers, count as one place, which the host may have filled.
class PointerFlow {
 public:
  explicit PointerFlow(const llvm::Function& kernel) {
    contents[elsewhere] = only(global_space);
    for (bool changed = true; changed;) {
      changed = false;
      for (const llvm::Instruction& instruction : llvm::instructions(kernel))
        changed |= follow(instruction);
    }
  }

  Spaces spaces_of(const llvm::Value& pointer) {
    Spaces spaces = 0;
    for (const llvm::Value* object : objects_of(pointer)) {
      if (!is_opaque_pointer(*object)) {
        if (!llvm::isa<llvm::ConstantData>(object))
          spaces |= only(object->getType()->getPointerAddressSpace());
      } else if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(object)) {
        for (const llvm::Value* source : objects_of(*load->getPointerOperand())) {
          const auto* parameter = llvm::dyn_cast<llvm::Argument>(source);
          spaces |= parameter && parameter->onlyReadsMemory() ? only(global_space)
                                                              : contents[place_of(source)];
        }
      } else {
        spaces |= contents[elsewhere];
      }
    }
    return spaces;
  }

 private:
  static constexpr const llvm::Value* elsewhere = nullptr;

  const llvm::Value* place_of(const llvm::Value* object) {
    if (!llvm::isa<llvm::AllocaInst>(object)) return elsewhere;
    const auto [entry, is_new] = is_captured.try_emplace(object);
    if (is_new) entry->second = llvm::PointerMayBeCaptured(object, true, true);
    return entry->second ? elsewhere : object;
  }

  bool add(const llvm::Value* place, Spaces spaces) {
    Spaces& known = contents[place];
    const bool is_new = (spaces & ~known) != 0;
    known |= spaces;
    return is_new;
  }

  bool follow(const llvm::Instruction& instruction) {
    if (llvm::isa<llvm::PtrToIntInst>(instruction)) {
      return is_kept(instruction) && add(elsewhere, spaces_of(*instruction.getOperand(0)));
    }
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    if (!address) return false;
    const bool stores = llvm::isa<llvm::StoreInst>(instruction);
    const llvm::Value& value =
        *(stores ? instruction.getOperand(0) : llvm::cast<llvm::Value>(&instruction));
    const bool is_pointer = value.getType()->isPointerTy();
    const bool may_hide_pointer = value.getType()->isIntOrIntVectorTy();
    bool changed = false;
    for (const llvm::Value* object : objects_of(*address)) {
      const llvm::Value* place = place_of(object);
      if (stores && is_pointer) changed |= add(place, spaces_of(value));
      if (stores && may_hide_pointer) changed |= add(place, contents.lookup(elsewhere));
      if (!stores && may_hide_pointer) changed |= add(elsewhere, contents.lookup(place));
    }
    return changed;
  }

  llvm::DenseMap<const llvm::Value*, Spaces> contents;
  llvm::DenseMap<const llvm::Value*, bool> is_captured;
};

void assume_space(llvm::Instruction& pointer, unsigned space) {
  llvm::IRBuilder<> builder(pointer.getNextNode());
  llvm::Value* specific = builder.CreateAddrSpaceCast(&pointer, builder.getPtrTy(space));
  pointer.replaceUsesWithIf(builder.CreateAddrSpaceCast(specific, pointer.getType()),
                            [&](const llvm::Use& use) { return use.getUser() != specific; });
}

}  // namespace

void infer_address_spaces(llvm::Function& kernel) {
  expand_constants(kernel);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (auto* cast = llvm::dyn_cast<llvm::IntToPtrInst>(&instruction)) rebase(*cast);
  }
  if (llvm::any_of(llvm::instructions(kernel), is_opaque_pointer)) {
    PointerFlow flow(kernel);
    std::vector<std::pair<llvm::Instruction*, Spaces>> pointers;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
      if (is_opaque_pointer(instruction))
        pointers.emplace_back(&instruction, flow.spaces_of(instruction));
    }
    for (const auto& [pointer, spaces] : pointers) {
      if (llvm::has_single_bit(spaces) && spaces != only(generic_space)) {
        assume_space(*pointer, llvm::countr_zero(spaces));
      }
    }
  }
  run_passes(*kernel.getParent(), "function(infer-address-spaces)",
             make_target_machine(ptx_triple, "sm_70").get());
}

}  // namespace crosswarp::compiler
