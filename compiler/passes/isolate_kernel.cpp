// Cuts a program's module down to one kernel.
#include "compiler/passes/isolate_kernel.hpp"

#include <llvm/IR/Module.h>

#include "compiler/passes/run_passes.hpp"

namespace crosswarp::compiler {

void isolate_kernel(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  if (llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations")) {
    annotations->eraseFromParent();
  }
  for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module.globals())) {
    if (global.hasAppendingLinkage()) global.eraseFromParent();
  }
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    object.setVisibility(llvm::GlobalValue::DefaultVisibility);
    if (!object.isDeclaration()) object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  module.getComdatSymbolTable().clear();
  kernel.setLinkage(llvm::GlobalValue::ExternalLinkage);
  run_passes(module, "globaldce");
}

}  // namespace crosswarp::compiler
