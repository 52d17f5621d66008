// Gives every pointer one of OpenCL's address spaces, or a tag that tells it at run time.
//
// The spaces that a pointer may have are traced from what it was derived from. One that comes from
// memory or from an integer is global, or in a space from which some pointer went that way.
#include "compiler/targets/opencl/place_pointers.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/NoFolder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/failure.hpp"
#include "compiler/passes/expand_constants.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/c_types.hpp"
#include "compiler/targets/opencl/expressions.hpp"
#include "compiler/targets/opencl/patterns.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::Instruction;
using llvm::Value;
using PlainBuilder = llvm::IRBuilder<llvm::NoFolder>;

/// A set of address spaces, in which `generic_space` stands for the null pointer.
using Spaces = unsigned;
constexpr Spaces only(unsigned space) { return 1U << space; }
constexpr Spaces may_be_null = only(generic_space);

unsigned space_of(const Value& pointer) { return pointer.getType()->getPointerAddressSpace(); }
bool is_pointer(const Value& value) { return value.getType()->isPointerTy(); }

/// Outside global memory, zero may be a valid address, so only a tagged pointer can be null there.
unsigned representation_of(Spaces spaces) {
  if ((spaces & ~(may_be_null | only(global_space))) == 0) return global_space;
  return llvm::has_single_bit(spaces) ? llvm::countr_zero(spaces) : unsigned{generic_space};
}

/// Where to compute what `use` needs.
Instruction* place_for(const llvm::Use& use) {
  auto* user = llvm::cast<Instruction>(use.getUser());
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  return phi ? phi->getIncomingBlock(use)->getTerminator() : user;
}

std::vector<Instruction*> instructions_of(llvm::Function& kernel) {
  const auto all = llvm::make_pointer_range(llvm::instructions(kernel));
  return {all.begin(), all.end()};
}

void move_as_integer(Instruction& access) {
  PlainBuilder builder(&access);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    store->setOperand(0, builder.CreatePtrToInt(store->getValueOperand(), builder.getInt64Ty()));
    return;
  }
  auto& load = llvm::cast<llvm::LoadInst>(access);
  Value* bits = builder.CreateAlignedLoad(builder.getInt64Ty(), load.getPointerOperand(),
                                          load.getAlign(), load.isVolatile());
  load.replaceAllUsesWith(builder.CreateIntToPtr(bits, load.getType()));
  load.eraseFromParent();
}

/// Whether the first operand is a pointer that a pattern accesses memory through.
bool is_atomic_call(const Instruction& instruction) {
  return instruction.mayWriteToMemory() && called_pattern(instruction).value_or("").contains("$A");
}

class Placer {
 public:
  explicit Placer(llvm::Function& kernel) : kernel_(kernel) {}

  void run() {
    expand_constants(kernel_);
    for (Instruction* instruction : instructions_of(kernel_)) {
      if (is_variable(*instruction)) variables_.insert(instruction);
    }
    for (Instruction* instruction : instructions_of(kernel_)) {
      if (moves_pointer(*instruction) && !variable_of(*instruction)) move_as_integer(*instruction);
    }
    find_origins();
    while (trace()) {
    }
    const std::vector<Instruction*> original = instructions_of(kernel_);
    retype();
    for (Instruction* instruction : original) convert_operands(*instruction);
    for (Instruction* instruction : instructions_of(kernel_)) dispatch_if_tagged(*instruction);
    for (Instruction* instruction : instructions_of(kernel_)) {
      if (called_pattern(*instruction)) follow_operands(*llvm::cast<llvm::CallInst>(instruction));
    }
  }

 private:
  /// A call has a type of its own, which names the spaces that its pointers had.
  static void follow_operands(llvm::CallInst& call) {
    llvm::SmallVector<llvm::Type*> parameters;
    for (const Value* operand : call.args()) parameters.push_back(operand->getType());
    call.mutateFunctionType(llvm::FunctionType::get(call.getType(), parameters, false));
  }

  static bool moves_pointer(Instruction& instruction) {
    return llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) &&
           llvm::getLoadStoreType(&instruction)->isPointerTy();
  }

  llvm::AllocaInst* variable_of(Instruction& access) const {
    Value* pointer = llvm::getLoadStorePointerOperand(&access);
    return variables_.contains(pointer) ? llvm::cast<llvm::AllocaInst>(pointer) : nullptr;
  }

  void find_origins() {
    for (llvm::GlobalVariable& data : kernel_.getParent()->globals()) {
      spaces_[&data] = only(space_of(data) == shared_space ? shared_space : constant_space);
    }
    PlainBuilder builder(&kernel_.getEntryBlock().front());
    for (llvm::Argument& argument : kernel_.args()) {
      if (!is_pointer(argument)) continue;
      // An argument's type is fixed, so a cast stands in for it.
      const unsigned space = argument.hasByValAttr() ? private_space : unsigned{global_space};
      Value* origin = builder.CreateAddrSpaceCast(&argument, builder.getPtrTy(space));
      if (origin != &argument) {
        origin->mutateType(argument.getType());
        argument.replaceUsesWithIf(origin, [&](llvm::Use& use) { return use.getUser() != origin; });
      }
      spaces_[origin] = only(space);
    }
  }

  Spaces spaces_of(Value* pointer) const {
    return llvm::isa<llvm::ConstantPointerNull>(pointer) ? may_be_null : spaces_.lookup(pointer);
  }

  Spaces derive(Instruction& pointer) const {
    if (llvm::isa<llvm::AllocaInst>(pointer)) return only(private_space);
    if (llvm::isa<llvm::LoadInst>(pointer)) return contents_.lookup(variable_of(pointer));
    const bool is_derived = llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst,
                                      llvm::FreezeInst, llvm::AddrSpaceCastInst>(pointer);
    if (is_derived) {
      Spaces spaces = 0;
      for (Value* operand : pointer.operand_values()) spaces |= spaces_of(operand);
      return spaces;
    }
    if (space_of(pointer) == shared_space) return only(shared_space);
    return only(global_space) |
           (escaped_ & (space_of(pointer) == generic_space ? ~may_be_null : only(constant_space)));
  }

  static bool reads_address(const Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return llvm::isa<llvm::PtrToIntInst>(instruction) || (call && !called_pattern(*call));
  }

  /// One sweep over the kernel. Returns whether it learnt anything.
  bool trace() {
    bool changed = false;
    const auto add = [&](Spaces& known, Spaces more) {
      changed |= (more & ~known) != 0;
      known |= more;
    };
    for (Instruction& instruction : llvm::instructions(kernel_)) {
      if (is_pointer(instruction)) {
        const Spaces derived = derive(instruction);
        add(spaces_[&instruction], derived);
      } else if (moves_pointer(instruction)) {
        add(contents_[variable_of(instruction)], spaces_of(instruction.getOperand(0)));
      }
      if (!reads_address(instruction)) continue;
      for (const llvm::Use& use : instruction.operands()) {
        if (!is_pointer(*use) || llvm::isa<llvm::Function, llvm::InlineAsm>(use.get())) continue;
        // The address of a pointer that the IR itself calls shared is an offset, without a tag.
        const bool is_offset = space_of(*use) == shared_space;
        address_uses_[&use] = is_offset ? shared_space : generic_space;
        if (!is_offset) add(escaped_, spaces_of(use.get()));
      }
    }
    return changed;
  }

  llvm::PointerType* type_for(Spaces spaces) const {
    return llvm::PointerType::get(kernel_.getContext(), representation_of(spaces));
  }

  void retype() {
    for (const auto& [value, spaces] : spaces_) {
      value->mutateType(type_for(spaces));
    }
    for (Instruction& instruction : llvm::instructions(kernel_)) {
      auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (variables_.contains(slot) && slot->getAllocatedType()->isPointerTy()) {
        slot->setAllocatedType(type_for(contents_.lookup(slot)));
      }
    }
  }

  static Value* convert(Value* pointer, unsigned space, Instruction* before) {
    PlainBuilder builder(before);
    llvm::PointerType* type = builder.getPtrTy(space);
    if (llvm::isa<llvm::ConstantData>(pointer)) return llvm::ConstantPointerNull::get(type);
    if (space_of(*pointer) == space) return pointer;
    if (space == generic_space) {
      return call_c(builder, type,
                    space_of(*pointer) == global_space ? "(ulong)$0" : "cw_tag_$A($0)", pointer,
                    Purity::pure);
    }
    return call_c(builder, type,
                  space == global_space ? "($T)$0" : "cw_untag_" + space_name(space).str() + "($0)",
                  convert(pointer, generic_space, before), Purity::pure);
  }

  /// The space that `use` needs its pointer in.
  unsigned wanted_space(const llvm::Use& use) const {
    auto& user = llvm::cast<Instruction>(*use.getUser());
    if (const auto found = address_uses_.find(&use); found != address_uses_.end()) {
      return found->second;
    }
    if (llvm::isa<llvm::ICmpInst>(user)) {
      return representation_of(spaces_of(user.getOperand(0)) | spaces_of(user.getOperand(1)));
    }
    if (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 0) {
      return variable_of(user)->getAllocatedType()->getPointerAddressSpace();
    }
    const bool is_access = llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::CallInst>(user);
    return is_access ? representation_of(spaces_of(use.get())) : space_of(user);
  }

  void convert_operands(Instruction& instruction) {
    const bool is_cast = llvm::isa<llvm::AddrSpaceCastInst>(instruction);
    if (is_cast && llvm::isa<llvm::Argument>(instruction.getOperand(0)) &&
        space_of(instruction) != space_of(*instruction.getOperand(0))) {
      return;
    }
    llvm::SmallVector<std::pair<llvm::Use*, unsigned>> wanted;
    for (llvm::Use& use : instruction.operands()) {
      if (is_pointer(*use) && !llvm::isa<llvm::Function, llvm::InlineAsm>(use.get())) {
        wanted.emplace_back(&use, wanted_space(use));
      }
    }
    for (const auto& [use, space] : wanted) use->set(convert(use->get(), space, place_for(*use)));
    if (is_cast) {
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  }

  /// Makes a copy of an access for each space that its pointer may turn out to have.
  void dispatch_if_tagged(Instruction& access) {
    const bool is_atomic = is_atomic_call(access);
    if (!is_atomic && !llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) return;
    llvm::Use& use = access.getOperandUse(llvm::isa<llvm::StoreInst>(access) ? 1 : 0);
    Value* pointer = use.get();
    Spaces spaces = space_of(*pointer) == generic_space ? spaces_of(pointer) & ~may_be_null
                                                        : only(space_of(*pointer));
    if (!llvm::isa<llvm::LoadInst>(access)) spaces &= ~only(constant_space);
    if (is_atomic) spaces &= ~only(private_space);
    if (spaces == 0) refuse(access, "an atomic operation or store outside writable memory");

    // The test for a tag is cheap, and what has none is global, so that comes last.
    while (!llvm::has_single_bit(spaces)) {
      const unsigned space = llvm::Log2_32(spaces);
      spaces &= ~only(space);
      PlainBuilder builder(&access);
      Value* has_tag = call_c(builder, builder.getInt1Ty(), "cw_is_" + space_name(space) + "($0)",
                              pointer, Purity::pure);
      Instruction* then = nullptr;
      Instruction* otherwise = nullptr;
      llvm::SplitBlockAndInsertIfThenElse(has_tag, &access, &then, &otherwise);
      builder.SetInsertPoint(&access);
      Instruction* copy = access.clone();
      copy->setOperand(use.getOperandNo(), convert(pointer, space, then));
      copy->insertBefore(then);
      if (!access.use_empty()) {
        llvm::PHINode* result = builder.CreatePHI(access.getType(), 2);
        access.replaceAllUsesWith(result);
        result->addIncoming(copy, then->getParent());
        result->addIncoming(&access, otherwise->getParent());
      }
      access.moveBefore(otherwise);
    }
    use.set(convert(pointer, llvm::Log2_32(spaces), &access));
  }

  llvm::Function& kernel_;
  llvm::DenseSet<const Value*> variables_;
  llvm::DenseMap<Value*, Spaces> spaces_;
  llvm::DenseMap<const Value*, Spaces> contents_;  ///< Of the variables that hold pointers.
  llvm::DenseMap<const llvm::Use*, unsigned> address_uses_;
  Spaces escaped_ = 0;
};

}  // namespace

void place_pointers(llvm::Function& kernel) { Placer(kernel).run(); }

}  // namespace crosswarp::compiler::opencl
