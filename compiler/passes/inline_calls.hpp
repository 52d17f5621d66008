// Inlines everything into a kernel.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Inlines every direct call of a defined function, but for recursion. Says whether there was one.
bool inline_calls(llvm::Function& kernel);

}  // namespace crosswarp::compiler
