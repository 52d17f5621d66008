// Removes the shapes of control flow that targets need not know.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Turns `unreachable` into a return, and makes every cycle a loop with one entry.
void normalise_control_flow(llvm::Function& kernel);

}  // namespace crosswarp::compiler
