// Makes the lock-step that volatile shared accesses assume explicit.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Puts a `warp_sync` of the active lanes between two volatile accesses of shared memory, if one
/// is a store and nothing synchronises them yet.
void keep_lanes_in_step(llvm::Function& kernel);

}  // namespace crosswarp::compiler
