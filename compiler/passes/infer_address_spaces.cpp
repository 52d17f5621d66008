// Tells LLVM's inference that pointers which come from the host are global, and runs it.
#include "compiler/passes/infer_address_spaces.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/machine_code.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"

namespace crosswarp::compiler {
namespace {

bool is_generic_pointer(const llvm::Value& value) {
  return value.getType()->isPointerTy() &&
         value.getType()->getPointerAddressSpace() == generic_space;
}

template <typename Predicate>
bool all_objects(const llvm::Value& pointer, Predicate predicate) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, predicate);
}

/// Whether the address of shared, private or read-only memory may be kept in memory.
bool stores_other_pointers(const llvm::Function& kernel) {
  return llvm::any_of(llvm::instructions(kernel), [](const llvm::Instruction& instruction) {
    const bool gives_away = llvm::isa<llvm::StoreInst, llvm::PtrToIntInst>(instruction) &&
                            instruction.getOperand(0)->getType()->isPointerTy();
    return gives_away && !all_objects(*instruction.getOperand(0), [](const llvm::Value* object) {
             return llvm::isa<llvm::Argument, llvm::LoadInst, llvm::ConstantData>(object);
           });
  });
}

bool reads_a_table(const llvm::LoadInst& load) {
  return !all_objects(*load.getPointerOperand(), [](const llvm::Value* object) {
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return !global || !global->isConstant();
  });
}

bool is_from_host(const llvm::LoadInst& load) {
  return load.hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
         all_objects(*load.getPointerOperand(), [](const llvm::Value* object) {
           const auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
           return parameter && parameter->onlyReadsMemory();
         });
}

void assume_global(llvm::Instruction& pointer) {
  auto* global = new llvm::AddrSpaceCastInst(
      &pointer, llvm::PointerType::get(pointer.getContext(), global_space), "",
      pointer.getNextNode());
  auto* generic = new llvm::AddrSpaceCastInst(global, pointer.getType(), "", global->getNextNode());
  pointer.replaceUsesWithIf(generic, [&](const llvm::Use& use) { return use.getUser() != global; });
}

}  // namespace

void infer_address_spaces(llvm::Function& kernel) {
  std::vector<llvm::LoadInst*> loads;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load && is_generic_pointer(*load)) loads.push_back(load);
  }
  const bool all_are_global = !loads.empty() && !stores_other_pointers(kernel) &&
                              llvm::none_of(loads, [](auto* load) { return reads_a_table(*load); });
  for (llvm::LoadInst* load : loads) {
    if (all_are_global || is_from_host(*load)) assume_global(*load);
  }
  run_passes(*kernel.getParent(), "function(infer-address-spaces)",
             make_target_machine(ptx_triple, "sm_70").get());
}

}  // namespace crosswarp::compiler
