// Unrolls loops with constant bounds completely.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Unrolls the loops that ask for it, those that keep a private array out of registers, and short
/// ones. Says whether it changed anything. Partial unrolling is left to the targets.
bool unroll_loops(llvm::Function& kernel, bool block_is_known);

}  // namespace crosswarp::compiler
