// Gives private arrays their place in the arena.
#include "compiler/targets/cpu/private_arrays.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "compiler/passes/primitives.hpp"

#include "compiler/passes/expose_variables.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;

/// A debugger finds variables best on the stack, but a worker's is small.
bool stays_on_stack(llvm::AllocaInst& array, std::uint64_t& used) {
  constexpr std::uint64_t most_bytes = 32 << 10;
  const std::uint64_t bytes = array.getAllocationSize(array.getDataLayout())->getFixedValue();
  if (!is_exposed(array) || bytes > (most_bytes - used) / 2) return false;
  used += bytes;
  return true;
}

struct Accesses {
  std::vector<llvm::Use*> addresses;
  std::uint64_t widest = 1;
};

/// All loads and stores of the array, if its address goes nowhere else and each is aligned.
std::optional<Accesses> find_accesses(llvm::AllocaInst& array) {
  Accesses accesses;
  llvm::SetVector<Value*> pointers;
  pointers.insert(&array);
  for (std::size_t index = 0; index < pointers.size(); ++index) {
    for (llvm::Use& use : pointers[index]->uses()) {
      llvm::User* user = use.getUser();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        pointers.insert(user);
      } else if (llvm::isa<llvm::LoadInst>(user) ||
                 (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1)) {
        const std::uint64_t size =
            array.getDataLayout().getTypeAllocSize(llvm::getLoadStoreType(user));
        if (llvm::getLoadStoreAlignment(user).value() < size) return std::nullopt;
        accesses.addresses.push_back(&use);
        accesses.widest = std::max(accesses.widest, size);
      } else if (!llvm::isa<llvm::ICmpInst>(user)) {
        return std::nullopt;
      }
    }
  }
  // A pointer that may also lead elsewhere cannot be rewritten, or compared afterwards.
  for (Value* pointer : pointers) {
    for (llvm::User* user : pointer->users()) {
      if (llvm::isa<llvm::StoreInst>(user)) continue;
      for (Value* operand : user->operand_values()) {
        if (operand->getType()->isPointerTy() && !pointers.contains(operand) &&
            !llvm::isa<llvm::UndefValue>(operand)) {
          return std::nullopt;
        }
      }
    }
  }
  return accesses;
}

/// The kernel's own pointers go on from `base` as if the array were whole, but serve only to tell
/// the offset that an access means.
void interleave_accesses(const StepFunction& step, const Accesses& accesses, Value* base) {
  for (llvm::Use* address : accesses.addresses) {
    auto* access = llvm::cast<llvm::Instruction>(address->getUser());
    llvm::IRBuilder<> builder(access);
    Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), address->get(), base);
    const std::uint64_t size =
        access->getDataLayout().getTypeAllocSize(llvm::getLoadStoreType(access));
    Value* inside = size == accesses.widest ? builder.getInt64(0)
                                            : builder.CreateAnd(offset, accesses.widest - 1);
    Value* row = builder.CreateMul(builder.CreateSub(offset, inside), builder.getInt64(warp_size));
    Value* column = builder.CreateMul(builder.CreateZExt(step[step_lane], builder.getInt64Ty()),
                                      builder.getInt64(accesses.widest));
    address->set(
        builder.CreatePtrAdd(builder.CreateAddrSpaceCast(base, builder.getPtrTy(shared_space)),
                             builder.CreateAdd(builder.CreateAdd(row, inside), column)));
    // Neighbouring elements are no longer neighbours, so a wider alignment would be a lie.
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(access)) load->setAlignment(llvm::Align(size));
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(access)) {
      store->setAlignment(llvm::Align(size));
      store->setMetadata(private_store_mark, llvm::MDNode::get(store->getContext(), {}));
    }
  }
}

}  // namespace

void place_private_arrays(StepFunction& step, bool interleave) {
  std::uint64_t on_stack = 0;
  llvm::BasicBlock& entry = step.function->getEntryBlock();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (!array || stays_on_stack(*array, on_stack)) continue;
    const std::optional<Accesses> accesses = interleave ? find_accesses(*array) : std::nullopt;
    const std::uint64_t bytes =
        llvm::alignTo(array->getAllocationSize(array->getDataLayout())->getFixedValue(),
                      std::max(array->getAlign().value(), accesses ? accesses->widest : 1));
    const std::uint64_t start = step.arena.reserve(bytes * warp_size * step.most_warps(),
                                                   std::max(cache_line, array->getAlign()));

    llvm::IRBuilder<> builder(array);
    Value* copy = builder.CreateMul(step[step_warp], builder.getInt32(warp_size));
    if (!accesses) copy = builder.CreateAdd(copy, step[step_lane]);
    Value* offset =
        builder.CreateMul(builder.CreateZExt(copy, builder.getInt64Ty()), builder.getInt64(bytes));
    Value* base =
        builder.CreatePtrAdd(step[step_arena], builder.CreateAdd(offset, builder.getInt64(start)));
    array->replaceAllUsesWith(base);
    array->eraseFromParent();
    if (accesses) interleave_accesses(step, *accesses, base);
  }
}

}  // namespace crosswarp::compiler::cpu
