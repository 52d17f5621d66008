// Failures that name their place in the source.
#include "compiler/failure.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

namespace crosswarp::compiler {

std::string source_location(const llvm::Instruction& instruction) {
  // Optimisation leaves some instructions without a line; the next one that has one is close.
  for (const llvm::Instruction* at = &instruction; at; at = at->getNextNode()) {
    for (const llvm::DILocation* place = at->getDebugLoc(); place; place = place->getInlinedAt()) {
      if (place->getLine() == 0 || place->getFilename().starts_with(builtin_folder)) continue;
      return (place->getFilename() + ":" + llvm::Twine(place->getLine())).str();
    }
  }
  if (const llvm::DISubprogram* kernel = instruction.getFunction()->getSubprogram()) {
    return (kernel->getFilename() + ":" + llvm::Twine(kernel->getLine())).str();
  }
  return instruction.getFunction()->getName().str();
}

void refuse(const llvm::Instruction& where, const llvm::Twine& feature) {
  throw CompileFailure({protocol::FailureKind::unsupported,
                        source_location(where) + ": " + feature.str() + " is not available"});
}

void internal_error(const llvm::Twine& what) {
  throw CompileFailure({protocol::FailureKind::internal, "internal compiler error: " + what.str()});
}

}  // namespace crosswarp::compiler
