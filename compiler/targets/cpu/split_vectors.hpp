// Takes a kernel's own vector values apart.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Leaves only scalars in `kernel`, so that the lanes of a warp can become the vector.
void split_vectors(llvm::Function& kernel);

}  // namespace crosswarp::compiler::cpu
