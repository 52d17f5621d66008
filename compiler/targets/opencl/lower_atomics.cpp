// Turns atomic instructions and fences into what OpenCL C 1.2 has.
#include "compiler/targets/opencl/lower_atomics.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/failure.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/c_types.hpp"
#include "compiler/targets/opencl/patterns.hpp"
#include "compiler/targets/opencl/support_code.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::AtomicRMWInst;
using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

struct Builtin {
  AtomicRMWInst::BinOp operation;
  const char* name;
  bool is_signed = false;
};

constexpr Builtin builtins[] = {
    {AtomicRMWInst::Xchg, "xchg"},     {AtomicRMWInst::Add, "add"},
    {AtomicRMWInst::Sub, "sub"},       {AtomicRMWInst::And, "and"},
    {AtomicRMWInst::Or, "or"},         {AtomicRMWInst::Xor, "xor"},
    {AtomicRMWInst::UMin, "min"},      {AtomicRMWInst::UMax, "max"},
    {AtomicRMWInst::Min, "min", true}, {AtomicRMWInst::Max, "max", true},
};

bool fills_a_word(const llvm::Type& type) { return type.isIntegerTy(32) || type.isIntegerTy(64); }

/// The builtins for 64 bits come from an extension, and have its older names.
std::string builtin_prefix(const llvm::Type& type) {
  return type.isIntegerTy(64) ? "atom_" : "atomic_";
}

/// Gives what was in memory.
Value* compare_and_swap(Builder& builder, Value* pointer, Value* expected, Value* desired) {
  llvm::Type* type = expected->getType();
  return call_c(builder, type,
                fills_a_word(*type) ? builtin_prefix(*type) + "cmpxchg((volatile $A $T*)$0, $1, $2)"
                                    : "cw_swap_part_of_word_$A($0, $1, $2, $M)",
                {pointer, expected, desired});
}

void add_fence(Builder& builder, llvm::SyncScope::ID scope) {
  llvm::SmallVector<llvm::StringRef> names;
  builder.getContext().getSyncScopeNames(names);
  const llvm::StringRef name = scope == llvm::SyncScope::SingleThread ? "block" : names[scope];
  call_c(builder, builder.getVoidTy(),
         "cw_fence_" + (name == "block" || name == "device" ? name : "system") + "()");
}

/// OpenCL's atomics are relaxed.
template <typename Atomic>
void add_fences_around(Atomic& atomic, llvm::AtomicOrdering ordering) {
  Builder builder(&atomic);
  if (llvm::isReleaseOrStronger(ordering)) add_fence(builder, atomic.getSyncScopeID());
  builder.SetInsertPoint(atomic.getNextNode());
  if (llvm::isAcquireOrStronger(ordering)) add_fence(builder, atomic.getSyncScopeID());
}

class Lowering {
 public:
  explicit Lowering(const protocol::Target& target) : target_(target), support_(target.flavour) {}

  void lower(Instruction& atomic) {
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&atomic)) {
      Builder builder(fence);
      add_fence(builder, fence->getSyncScopeID());
      fence->eraseFromParent();
    } else if (auto* update = llvm::dyn_cast<AtomicRMWInst>(&atomic)) {
      lower_update(*update);
    } else if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic)) {
      lower_swap(*swap);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) {
      lower_access(*load);
    } else {
      lower_access(llvm::cast<llvm::StoreInst>(atomic));
    }
  }

 private:
  /// OpenCL C 1.2 calls any plain access beside an atomic one a race, even a volatile one, which in
  /// CUDA is atomic. Hardware that is known does what is meant.
  bool trusts_volatile() const { return target_.flavour != protocol::OpenclFlavour::local_memory; }

  static bool is_private(const Value* pointer) {
    return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer));
  }

  void check_type(const Instruction& atomic, const llvm::Type& type) const {
    const unsigned bits = type.getScalarSizeInBits();
    if (type.isPointerTy() || type.isVectorTy() || bits > 64) {
      refuse(atomic, "an atomic operation on this type");
    }
    if (bits == 64 && !target_.int64_atomics) refuse(atomic, "a 64-bit atomic operation");
  }

  /// Whether an atomic function can do what a volatile or atomic load or store does.
  bool has_atomic_form(Instruction& access) const {
    const unsigned bits = llvm::getLoadStoreType(&access)->getPrimitiveSizeInBits();
    const unsigned space = llvm::getLoadStoreAddressSpace(&access);
    const bool is_common = access.isAtomic() || space == global_space || space == shared_space;
    return is_common && !is_private(llvm::getLoadStorePointerOperand(&access)) &&
           (bits == 32 || (bits == 64 && target_.int64_atomics)) &&
           llvm::getLoadStoreAlignment(&access).value() * 8 >= bits;
  }

  template <typename Access>
  void lower_access(Access& access) {
    const bool stays = trusts_volatile() || !has_atomic_form(access);
    add_fences_around(access, access.getOrdering());
    access.setAtomic(llvm::AtomicOrdering::NotAtomic);
    access.setVolatile(true);
    if (stays) return;

    Builder builder(&access);
    llvm::Type* type = llvm::getLoadStoreType(&access);
    llvm::IntegerType* bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    Value* pointer = access.getPointerOperand();
    if constexpr (std::is_same_v<Access, llvm::LoadInst>) {
      // A swap that fails writes nothing, so it does not race with plain loads.
      Value* rare = llvm::ConstantInt::get(bits, 0x9e3779b9);
      Value* seen = compare_and_swap(builder, pointer, rare, rare);
      access.replaceAllUsesWith(builder.CreateBitCast(seen, type));
    } else {
      lower_update(*builder.CreateAtomicRMW(AtomicRMWInst::Xchg, pointer,
                                            builder.CreateBitCast(access.getValueOperand(), bits),
                                            access.getAlign(), llvm::AtomicOrdering::Monotonic));
    }
    access.eraseFromParent();
  }

  void lower_swap(llvm::AtomicCmpXchgInst& swap) {
    Value* expected = swap.getCompareOperand();
    check_type(swap, *expected->getType());
    add_fences_around(swap, swap.getMergedOrdering());
    Builder builder(&swap);
    Value* pointer = swap.getPointerOperand();
    Value* seen = nullptr;
    if (is_private(pointer)) {
      seen = builder.CreateLoad(expected->getType(), pointer);
      builder.CreateStore(
          builder.CreateSelect(builder.CreateICmpEQ(seen, expected), swap.getNewValOperand(), seen),
          pointer);
    } else {
      seen = compare_and_swap(builder, pointer, expected, swap.getNewValOperand());
    }
    for (llvm::User* user : llvm::make_early_inc_range(swap.users())) {
      auto* field = llvm::cast<llvm::ExtractValueInst>(user);
      field->replaceAllUsesWith(field->getIndices()[0] == 0 ? seen
                                                            : builder.CreateICmpEQ(seen, expected));
      field->eraseFromParent();
    }
    swap.eraseFromParent();
  }

  /// The pattern of a single call that does `update`, or nothing.
  std::string native_pattern(const AtomicRMWInst& update) const {
    const llvm::Type& type = *update.getType();
    for (const Builtin& builtin : builtins) {
      if (builtin.operation != update.getOperation() || !fills_a_word(type)) continue;
      return builtin_prefix(type) + builtin.name +
             (builtin.is_signed ? "((volatile $A $S*)$0, $s1)" : "((volatile $A $U*)$0, $1)");
    }
    const std::string name = "cw_atomic_" +
                             AtomicRMWInst::getOperationName(update.getOperation()).str() + "_" +
                             c_type(type);
    return support_.defines(name + "_global") ? name + "_$A($0, $1)" : "";
  }

  Value* add_retry_loop(AtomicRMWInst& update) const {
    llvm::BasicBlock* before = update.getParent();
    llvm::BasicBlock* round = before->splitBasicBlock(&update);
    llvm::BasicBlock* after = round->splitBasicBlock(&update);
    Builder builder(before->getTerminator());
    llvm::Type* type = update.getType();
    llvm::Type* bits = builder.getIntNTy(type->getScalarSizeInBits());
    Value* pointer = update.getPointerOperand();
    Value* guess = llvm::Constant::getNullValue(bits);
    if (trusts_volatile()) guess = builder.CreateLoad(bits, pointer, /*isVolatile=*/true);

    round->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(round);
    llvm::PHINode* expected = builder.CreatePHI(bits, 2, "expected");
    Value* old = builder.CreateBitCast(expected, type);
    Value* desired =
        llvm::buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
    Value* seen =
        compare_and_swap(builder, pointer, expected, builder.CreateBitCast(desired, bits));
    builder.CreateCondBr(builder.CreateICmpEQ(seen, expected), after, round);
    expected->addIncoming(guess, before);
    expected->addIncoming(seen, round);
    return old;
  }

  void lower_update(AtomicRMWInst& update) {
    check_type(update, *update.getType());
    if (is_private(update.getPointerOperand())) {
      llvm::lowerAtomicRMWInst(&update);
      return;
    }
    add_fences_around(update, update.getOrdering());
    Builder builder(&update);
    const std::string pattern = native_pattern(update);
    update.replaceAllUsesWith(pattern.empty()
                                  ? add_retry_loop(update)
                                  : call_c(builder, update.getType(), pattern,
                                           {update.getPointerOperand(), update.getValOperand()}));
    update.eraseFromParent();
  }

  const protocol::Target& target_;
  SupportCode support_;
};

}  // namespace

void lower_atomics(llvm::Function& kernel, const protocol::Target& target) {
  std::vector<Instruction*> atomics;
  for (Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.isAtomic() || instruction.isVolatile()) atomics.push_back(&instruction);
  }
  Lowering lowering(target);
  for (Instruction* atomic : atomics) lowering.lower(*atomic);
}

}  // namespace crosswarp::compiler::opencl
