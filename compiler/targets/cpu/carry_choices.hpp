// Keeps `a[best]` in a register beside `best`.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Where a loop that writes nothing reads the element at an index which it chose in an earlier
/// round, it takes the value that it read then. That spares a gather on which the next round would
/// wait. `step` must be as normalise_loops leaves it, and stays so.
void carry_choices(llvm::Function& step);

}  // namespace crosswarp::compiler::cpu
