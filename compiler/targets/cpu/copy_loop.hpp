// Gives a loop a second form, with a choice between the two at run time.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class Loop;
class Value;
}  // namespace llvm

namespace crosswarp::compiler::cpu {

/// Copies a loop that only its latch leaves, and enters the copy if `condition` holds. Gives its
/// blocks, from header to latch. The function must be as normalise_loops leaves it, and needs that
/// again afterwards.
llvm::SmallVector<llvm::BasicBlock*> copy_loop(const llvm::Loop& loop, llvm::Value& condition);

}  // namespace crosswarp::compiler::cpu
