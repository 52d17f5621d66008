// Prepares functions for LLVM's inliner, and runs it.
#include "compiler/passes/inline_calls.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/run_passes.hpp"

namespace crosswarp::compiler {
namespace {

/// The inliner's own copy forgets the alignment, which would split the load of a float4 into bytes.
void copy_arguments(llvm::CallInst& call) {
  for (llvm::Use& argument : call.args()) {
    const unsigned index = argument.getOperandNo();
    llvm::Type* type = call.getAttributes().getParamByValType(index);
    if (!type) continue;
    llvm::IRBuilder<> builder(&call.getFunction()->getEntryBlock().front());
    llvm::AllocaInst* copy = builder.CreateAlloca(type);
    const llvm::Align alignment = call.getParamAlign(index).valueOrOne();
    copy->setAlignment(std::max(copy->getAlign(), alignment));
    builder.SetInsertPoint(&call);
    builder.CreateMemCpy(copy, alignment, argument, alignment,
                         call.getDataLayout().getTypeAllocSize(type));
    argument = copy;
    call.removeParamAttr(index, llvm::Attribute::ByVal);
  }
}

void prepare_callee(llvm::Function& function) {
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.removeFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(llvm::Attribute::AlwaysInline);
  for (llvm::Argument& parameter : function.args()) {
    parameter.removeAttr(llvm::Attribute::ByVal);
    // To LLVM, restrict also says that no other thread writes there, whatever barriers come.
    parameter.removeAttr(llvm::Attribute::NoAlias);
  }
}

bool calls_a_definition(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration();
  });
}

}  // namespace

bool inline_calls(llvm::Function& kernel) {
  if (!calls_a_definition(kernel)) return false;
  for (llvm::Function& function : *kernel.getParent()) {
    if (&function != &kernel && !function.isDeclaration()) prepare_callee(function);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (!call) continue;
      call->removeFnAttr(llvm::Attribute::NoInline);
      copy_arguments(*call);
    }
  }
  // Not SROA yet: it would split the copies of structs before their types have been looked at.
  run_passes(*kernel.getParent(), "cgscc(inline<only-mandatory>,function(mem2reg)),globaldce");
  return true;
}

}  // namespace crosswarp::compiler
