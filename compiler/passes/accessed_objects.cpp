// Traces a pointer back to the parameter or variable that it was derived from.
#include "compiler/passes/accessed_objects.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/annotations.hpp"
#include "compiler/passes/globals.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

using Storage = protocol::CheckedObject::Storage;

/// CUDA mangles a variable's function into its name, and OpenCL C puts it before a dot. LLVM adds
/// its own suffixes, after a dot, to the names of inlined values.
std::string name_in_source(const llvm::Value& object) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  if (!global) return object.getName().split('.').first.str();
  const std::string readable = llvm::demangle(source_symbol_of(*global));
  const llvm::StringRef name = readable;
  return name.substr(name.find_last_of(":.") + 1).str();
}

/// A pointer's type is known only from the way that it is indexed.
std::uint64_t indexed_size(const llvm::Value& pointer, const llvm::DataLayout& layout) {
  for (const llvm::User* user : pointer.users()) {
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(user)) {
      llvm::Type* element = step->getSourceElementType();
      while (element->isArrayTy()) element = element->getArrayElementType();
      return layout.getTypeAllocSize(element);
    }
    if (llvm::isa<llvm::AddrSpaceCastOperator>(user)) return indexed_size(*user, layout);
  }
  return 0;
}

}  // namespace

llvm::Type* declared_type(const llvm::Value& object) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&object))
    return local->isArrayAllocation() ? nullptr : local->getAllocatedType();
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object))
    return global->isDeclaration() ? nullptr : global->getValueType();
  const auto* argument = llvm::dyn_cast<llvm::Argument>(&object);
  return argument ? argument->getParamByValType() : nullptr;
}

std::optional<std::uint64_t> declared_size(const llvm::Value& object,
                                           const llvm::DataLayout& layout) {
  llvm::Type* type = declared_type(object);
  return type ? std::optional<std::uint64_t>(layout.getTypeAllocSize(type)) : std::nullopt;
}

std::optional<protocol::CheckedObject> AccessedObjects::describe(const llvm::Value& root) const {
  const llvm::DataLayout& layout = kernel_.getDataLayout();
  const bool is_shared = root.getType()->getPointerAddressSpace() == shared_space;
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&root);
  const auto* argument = llvm::dyn_cast<llvm::Argument>(&root);
  protocol::CheckedObject object;
  if (llvm::Type* type = declared_type(root)) {
    object.storage = is_shared                               ? Storage::shared
                     : global && offset_of_variable(*global) ? Storage::variable
                                                             : Storage::own;
    object.bytes = layout.getTypeAllocSize(type);
    for (; type->isArrayTy(); type = type->getArrayElementType())
      object.extents.push_back(type->getArrayNumElements());
    object.element_bytes = layout.getTypeAllocSize(type);
  } else if (argument && argument->getParent() == &kernel_) {
    object.storage = is_shared ? Storage::local_argument : Storage::buffer_argument;
    object.argument = argument->getArgNo();
    object.element_bytes = indexed_size(root, layout);
  } else if (global && is_shared) {
    object.storage = Storage::dynamic_shared;
    object.element_bytes = indexed_size(root, layout);
  } else {
    return std::nullopt;
  }
  object.name = name_in_source(root);
  return object;
}

AccessedObjects::Origin AccessedObjects::origin_of(llvm::Value& pointer) {
  llvm::Value* root = &pointer;
  while (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator, llvm::FreezeInst>(root))
    root = llvm::cast<llvm::User>(root)->getOperand(0);
  if (const auto known = origins_.find(root); known != origins_.end()) return known->second;
  const Origin origin = trace(*root);
  return origins_[root] = origin;
}

AccessedObjects::Origin AccessedObjects::trace(llvm::Value& root) {
  llvm::IRBuilder<> builder(root.getContext());
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&root)) {
    builder.SetInsertPoint(phi);
    llvm::PHINode* base = builder.CreatePHI(builder.getPtrTy(), phi->getNumIncomingValues());
    llvm::PHINode* number = builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues());
    origins_[phi] = {base, number};
    for (const llvm::Use& use : phi->incoming_values()) {
      const Origin incoming = origin_of(*use);
      base->addIncoming(incoming.base, phi->getIncomingBlock(use));
      number->addIncoming(incoming.number, phi->getIncomingBlock(use));
    }
    return {base, number};
  }
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&root)) {
    const Origin yes = origin_of(*choice->getTrueValue());
    const Origin no = origin_of(*choice->getFalseValue());
    builder.SetInsertPoint(choice);
    return {builder.CreateSelect(choice->getCondition(), yes.base, no.base),
            builder.CreateSelect(choice->getCondition(), yes.number, no.number)};
  }
  std::optional<protocol::CheckedObject> object = describe(root);
  if (!object) {
    return {llvm::ConstantPointerNull::get(builder.getPtrTy()),
            builder.getInt32(protocol::unknown_object)};
  }
  if (auto* argument = llvm::dyn_cast<llvm::Argument>(&root))
    builder.SetInsertPointPastAllocas(argument->getParent());
  objects_.push_back(std::move(*object));
  return {builder.CreateAddrSpaceCast(&root, builder.getPtrTy()),
          builder.getInt32(objects_.size() - 1)};
}

}  // namespace crosswarp::compiler
