// Parameters: by-value copies, restrict, and the kernel's final signature.
#include "compiler/passes/parameters.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/globals.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

/// Remembers a `restrict` that is set aside until the kernel is known only to read through it.
constexpr llvm::StringLiteral restrict_attribute = "crosswarp-restrict";

/// With `through_joins`, the pointer may also meet others in a phi or select.
bool has_only_readers(const llvm::Value& pointer, bool through_joins) {
  llvm::SmallVector<const llvm::Value*> pending{&pointer};
  llvm::SmallPtrSet<const llvm::Value*, 16> seen;
  while (!pending.empty()) {
    for (const llvm::Use& use : pending.pop_back_val()->uses()) {
      const llvm::User* user = use.getUser();
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
      if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user) ||
          (through_joins && llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::ICmpInst>(user))) {
        if (user->getType()->isPointerTy() && seen.insert(user).second) pending.push_back(user);
      } else if (!(load && load->isSimple()) &&
                 !(llvm::isa<llvm::MemTransferInst>(user) && use.getOperandNo() == 1)) {
        return false;
      }
    }
  }
  return true;
}

bool synchronises(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return instruction.isAtomic() || instruction.isVolatile() || (call && call->isConvergent());
}

void copy_to_private(llvm::Argument& parameter) {
  llvm::IRBuilder<> builder(&*parameter.getParent()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::Type* type = parameter.getParamByValType();
  const llvm::Align alignment = parameter.getParamAlign().valueOrOne();
  llvm::AllocaInst* copy = builder.CreateAlloca(type);
  copy->setAlignment(alignment);
  parameter.replaceAllUsesWith(copy);
  builder.CreateMemCpy(copy, alignment, &parameter, alignment,
                       copy->getDataLayout().getTypeAllocSize(type));
}

struct Passing {
  llvm::Type* type;
  llvm::AttributeSet attributes;
};

Passing passing_of(const llvm::Argument& parameter) {
  llvm::LLVMContext& context = parameter.getContext();
  llvm::Type* type = parameter.getType();
  llvm::AttrBuilder attributes(context);
  if (parameter.hasByValAttr() || type->isVectorTy()) {
    const llvm::DataLayout& layout = parameter.getParent()->getDataLayout();
    attributes.addByValAttr(type->isVectorTy() ? type : parameter.getParamByValType());
    attributes.addAlignmentAttr(parameter.getParamAlign().value_or(layout.getABITypeAlign(type)));
    attributes.addAttribute(llvm::Attribute::ReadOnly).addAttribute(llvm::Attribute::NoAlias);
    type = llvm::PointerType::get(context, generic_space);
  } else if (type->isIntegerTy(1)) {
    type = llvm::Type::getInt8Ty(context);
  } else if (type->isPointerTy() && type->getPointerAddressSpace() == shared_space) {
    type = llvm::Type::getInt32Ty(context);
  } else if (type->isPointerTy()) {
    const bool is_read_only = is_only_read(parameter);
    const bool was_restrict = parameter.getParent()->getAttributes().hasParamAttr(
        parameter.getArgNo(), restrict_attribute);
    if (is_read_only) attributes.addAttribute(llvm::Attribute::ReadOnly);
    if (parameter.hasNoAliasAttr() || (was_restrict && is_read_only)) {
      attributes.addAttribute(llvm::Attribute::NoAlias);
    }
    type = llvm::PointerType::get(context, global_space);
  }
  return {type, llvm::AttributeSet::get(context, attributes)};
}

/// The value that the source's code expects, from the one that a launch passes.
llvm::Value* receive(llvm::IRBuilderBase& builder, llvm::Argument& passed, llvm::Type* expected) {
  if (passed.getType() == expected) return &passed;
  if (expected->isVectorTy()) return builder.CreateLoad(expected, &passed);
  if (expected->isIntegerTy()) return builder.CreateIsNotNull(&passed);
  if (passed.getType()->isPointerTy()) return builder.CreateAddrSpaceCast(&passed, expected);
  return builder.CreateInBoundsPtrAdd(&dynamic_shared_memory(*passed.getParent()->getParent()),
                                      builder.CreateZExt(&passed, builder.getInt64Ty()));
}

}  // namespace

bool is_only_read(const llvm::Value& pointer) { return has_only_readers(pointer, true); }

void guard_parameters(llvm::Function& kernel) {
  const bool threads_cooperate = llvm::any_of(llvm::instructions(kernel), synchronises);
  for (llvm::Argument& parameter : kernel.args()) {
    if (!parameter.getType()->isPointerTy()) continue;
    if (parameter.hasByValAttr() && !has_only_readers(parameter, false)) copy_to_private(parameter);
    if (threads_cooperate && parameter.hasNoAliasAttr() && !is_only_read(parameter)) {
      parameter.removeAttr(llvm::Attribute::NoAlias);
      parameter.addAttr(llvm::Attribute::get(kernel.getContext(), restrict_attribute));
    }
  }
}

llvm::Function& rewrite_parameters(llvm::Function& kernel, unsigned hidden) {
  llvm::LLVMContext& context = kernel.getContext();
  llvm::SmallVector<llvm::Type*> types;
  llvm::SmallVector<llvm::AttributeSet> attributes;
  for (const llvm::Argument& parameter : kernel.args()) {
    const Passing passing = passing_of(parameter);
    types.push_back(passing.type);
    attributes.push_back(passing.attributes);
  }
  types.append(hidden, llvm::PointerType::get(context, global_space));

  llvm::Function& rewritten =
      *llvm::Function::Create(llvm::FunctionType::get(kernel.getReturnType(), types, false),
                              llvm::GlobalValue::ExternalLinkage, "", kernel.getParent());
  rewritten.setAttributes(llvm::AttributeList::get(context, {}, {}, attributes));
  rewritten.setConvergent();
  rewritten.setDoesNotThrow();
  rewritten.addFnAttr("no-builtins");
  rewritten.takeName(&kernel);
  rewritten.setSubprogram(kernel.getSubprogram());
  rewritten.splice(rewritten.end(), &kernel);

  llvm::BasicBlock& entry = rewritten.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  for (auto [old, passed] : llvm::zip(kernel.args(), rewritten.args())) {
    passed.takeName(&old);
    if (!old.use_empty()) old.replaceAllUsesWith(receive(builder, passed, old.getType()));
  }
  kernel.eraseFromParent();
  return rewritten;
}

}  // namespace crosswarp::compiler
