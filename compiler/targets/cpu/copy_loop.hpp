// Gives a loop a second form, with a choice between the two at run time.
#pragma once

namespace llvm {
class BasicBlock;
class Loop;
class Value;
}  // namespace llvm

namespace crosswarp::compiler::cpu {

/// Copies a loop of one block and one exit, and enters the copy if `condition` holds. The function
/// must be as normalise_loops leaves it, and needs that again afterwards.
llvm::BasicBlock& copy_loop(const llvm::Loop& loop, llvm::Value& condition);

}  // namespace crosswarp::compiler::cpu
