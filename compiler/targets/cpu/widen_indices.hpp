// Spares array indices their check for wrap-around, where the source rules it out.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Computes in 64 bits each index whose 32-bit arithmetic may not overflow, and marks the indices
/// of shared memory as small. `step` must be as normalise_loops leaves it, and stays so.
void widen_indices(llvm::Function& step);

}  // namespace crosswarp::compiler::cpu
