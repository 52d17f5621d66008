// Unrolls the loops in which every lane reads along a row of its own.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Afterwards each lane reads several elements at once, and shuffles stand in for most gathers.
/// `step` must be as normalise_loops leaves it, and stays so.
void unroll_walks(llvm::Function& step);

}  // namespace crosswarp::compiler::cpu
