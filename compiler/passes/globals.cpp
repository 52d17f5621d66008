// Moves globals between address spaces, and variables into their buffer.
#include "compiler/passes/globals.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/annotations.hpp"
#include "compiler/passes/expand_constants.hpp"
#include "compiler/passes/parameters.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/split_aggregates.hpp"

namespace crosswarp::compiler {
namespace {

constexpr llvm::StringLiteral dynamic_shared_name = "__cw_dynamic_shared";
constexpr llvm::StringLiteral symbol_attribute = "crosswarp-symbol";
/// Marks a variable that was __constant__, and so cannot change while a kernel runs.
constexpr llvm::StringLiteral invariant_attribute = "crosswarp-invariant";

void move_to_space(llvm::GlobalVariable& global, AddressSpace space) {
  if (global.getAddressSpace() == space) return;
  auto* moved = new llvm::GlobalVariable(
      *global.getParent(), global.getValueType(), global.isConstant(), global.getLinkage(),
      global.getInitializer(), "", &global, llvm::GlobalValue::NotThreadLocal, space);
  moved->copyAttributesFrom(&global);
  moved->takeName(&global);
  global.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, global.getType()));
  global.eraseFromParent();
}

void merge_into_dynamic(llvm::GlobalVariable& array) {
  llvm::GlobalVariable& dynamic = dynamic_shared_memory(*array.getParent());
  if (&array == &dynamic) return;
  dynamic.setAlignment(std::max(dynamic.getAlign().valueOrOne(), array.getAlign().valueOrOne()));
  dynamic.addAttribute(symbol_attribute, array.getName());
  array.replaceAllUsesWith(&dynamic);
  array.eraseFromParent();
}

bool is_constant_pointer(const llvm::Value& value) {
  return value.getType()->isPointerTy() &&
         value.getType()->getPointerAddressSpace() == constant_space;
}

}  // namespace

llvm::GlobalVariable& dynamic_shared_memory(llvm::Module& module) {
  if (llvm::GlobalVariable* known = module.getNamedGlobal(dynamic_shared_name)) return *known;
  auto* array = new llvm::GlobalVariable(
      module, llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), 0), false,
      llvm::GlobalValue::ExternalLinkage, nullptr, dynamic_shared_name, nullptr,
      llvm::GlobalValue::NotThreadLocal, shared_space);
  array->setAlignment(llvm::Align(16));
  return *array;
}

std::string source_symbol_of(const llvm::GlobalVariable& global) {
  if (!global.hasAttribute(symbol_attribute)) return global.getName().str();
  return global.getAttribute(symbol_attribute).getValueAsString().str();
}

void settle_globals(llvm::Module& module) {
  for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module.globals())) {
    if (global.getAddressSpace() == shared_space) {
      // Kernels reinterpret shared arrays as vectors, and rely on their being aligned for it.
      if (global.getValueType()->isArrayTy() && global.getAlign().valueOrOne() < 16) {
        global.setAlignment(llvm::Align(16));
      }
      if (global.isDeclaration()) merge_into_dynamic(global);
    } else if (offset_of_variable(global)) {
      if (is_constant_pointer(global)) global.addAttribute(invariant_attribute);
      move_to_space(global, global_space);
    } else if (global.hasInitializer()) {
      global.removeDeadConstantUsers();
      if (!global.isExternallyInitialized() && is_only_read(global)) global.setConstant(true);
      if (!global.isConstant()) continue;
      global.setExternallyInitialized(false);
      const bool stays_private = global.getInitializer()->needsRelocation() && !is_opencl_c(module);
      move_to_space(global, stays_private ? generic_space : constant_space);
    }
  }
}

void make_address_tables_private(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::Instruction* start = &*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  std::vector<std::pair<llvm::GlobalVariable*, llvm::AllocaInst*>> tables;
  for (llvm::GlobalVariable& table : kernel.getParent()->globals()) {
    if (table.getAddressSpace() != generic_space) continue;
    builder.SetInsertPoint(&kernel.getEntryBlock().front());
    tables.emplace_back(&table, builder.CreateAlloca(table.getValueType()));
    builder.SetInsertPoint(start);
    builder.CreateStore(table.getInitializer(), tables.back().second);
    table.setInitializer(nullptr);
  }
  if (tables.empty()) return;
  split_aggregates(kernel);
  expand_constants(kernel);
  for (const auto& [table, copy] : tables) {
    table->removeDeadConstantUsers();
    table->replaceAllUsesWith(copy);
    table->eraseFromParent();
  }
}

bool has_variables(const llvm::Module& module) {
  return llvm::any_of(module.globals(), [](const llvm::GlobalVariable& global) {
    return offset_of_variable(global).has_value();
  });
}

void lower_variables(llvm::Function& kernel, llvm::Argument& buffer) {
  // Lets neighbouring elements of a table be read together.
  buffer.addAttr(llvm::Attribute::getWithAlignment(kernel.getContext(), llvm::Align(16)));
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!load || !load->isSimple()) continue;
    const auto* source =
        llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(load->getPointerOperand()));
    if (source && source->hasAttribute(invariant_attribute)) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(kernel.getContext(), {}));
    }
  }

  expand_constants(kernel);
  llvm::BasicBlock& entry = kernel.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  for (llvm::GlobalVariable& global : llvm::make_early_inc_range(kernel.getParent()->globals())) {
    const std::optional<std::uint64_t> offset = offset_of_variable(global);
    if (!offset) continue;
    global.removeDeadConstantUsers();
    global.replaceAllUsesWith(builder.CreateInBoundsPtrAdd(&buffer, builder.getInt64(*offset)));
    global.eraseFromParent();
  }
}

void merge_constant_space(llvm::Function& kernel) {
  for (llvm::GlobalVariable& global : llvm::make_early_inc_range(kernel.getParent()->globals())) {
    if (is_constant_pointer(global)) move_to_space(global, global_space);
  }
  expand_constants(kernel);

  auto* global_pointer = llvm::PointerType::get(kernel.getContext(), global_space);
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (is_constant_pointer(instruction)) instruction.mutateType(global_pointer);
    for (llvm::Use& operand : instruction.operands()) {
      if (llvm::isa<llvm::ConstantData>(operand) && is_constant_pointer(*operand)) {
        operand = llvm::ConstantPointerNull::get(global_pointer);
      }
    }
  }
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(&instruction);
    if (!cast || cast->getSrcTy() != cast->getDestTy()) continue;
    instruction.replaceAllUsesWith(cast->getOperand(0));
    instruction.eraseFromParent();
  }
}

}  // namespace crosswarp::compiler
