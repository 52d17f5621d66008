// Tells the checker by which way a thread comes to a barrier, or goes round it.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace crosswarp::compiler {

/// Adds the notices `barrier_rounds` and `barrier_skipped`. `sites` has each site's instruction.
void mark_barrier_paths(llvm::Function& kernel, llvm::ArrayRef<llvm::Instruction*> sites);

}  // namespace crosswarp::compiler
