// Tells the checker what only shows before functions are inlined.
#include "compiler/passes/mark_functions.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "compiler/passes/annotations.hpp"
#include "compiler/passes/marks.hpp"

namespace crosswarp::compiler {
namespace {

void announce(llvm::Instruction& next, Notice notice, bool holds) {
  llvm::IRBuilder<> builder(&next);
  call_notice(builder, notice, builder.getInt32(holds ? 1 : 0));
}

void revoke_at_returns(llvm::Function& function, Notice notice) {
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst>(block.back())) announce(block.back(), notice, false);
  }
}

/// Clang sends all ways out of a scope through one block, and then parts them with a switch.
void mark_cleanups(llvm::Function& function) {
  bool has_cleanup = false;
  for (llvm::BasicBlock& block : function) {
    if (block.getName().rtrim("0123456789") == "cleanup") {
      announce(*block.getFirstInsertionPt(), Notice::cleanup, true);
      has_cleanup = true;
    }
    auto* ways = llvm::dyn_cast<llvm::SwitchInst>(&block.back());
    if (ways && ways->getCondition()->getName().starts_with("cleanup.dest"))
      announce(*ways, Notice::cleanup, false);
  }
  if (has_cleanup) revoke_at_returns(function, Notice::cleanup);
}

}  // namespace

void mark_functions(llvm::Module& module) {
  const llvm::Regex block_atomic(
      R"( atomic[A-Za-z]+_block<| cuda::__atomic_place<[^<>]*thread_scope\)2>::__ordered<)");
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    mark_cleanups(function);
    const std::string name = llvm::demangle(function.getName());
    llvm::Instruction& first = *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    if (block_atomic.match(name)) {
      announce(first, Notice::block_scope, true);
      revoke_at_returns(function, Notice::block_scope);
    } else if (name == "barrier(unsigned int)" && is_opencl_c(module)) {
      llvm::IRBuilder<> builder(&first);
      call_notice(builder, Notice::barrier_flags, function.getArg(0));
    }
  }
}

}  // namespace crosswarp::compiler
