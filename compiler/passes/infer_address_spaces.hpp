// Finds out which memory each generic pointer points to.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Gives accesses through generic pointers their address space, where only one is possible.
void infer_address_spaces(llvm::Function& kernel);

}  // namespace crosswarp::compiler
