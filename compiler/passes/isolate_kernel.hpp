// Drops all of a module that one kernel does not need.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Makes everything but `kernel` internal, and removes what it does not reach.
void isolate_kernel(llvm::Function& kernel);

}  // namespace crosswarp::compiler
