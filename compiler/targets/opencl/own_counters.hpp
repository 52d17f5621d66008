// Gives a loop counter that trails another one its own increment.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

/// `for (i = 0; i + 16 <= n; i += 16)` leaves the optimiser as a loop that counts `i + 16`, and
/// takes `i` from the round before. A CPU driver's vectoriser then sees no counter in `i`, and
/// Intel's crashes. Afterwards each such value adds its step to itself.
void own_counters(llvm::Function& kernel);

}  // namespace crosswarp::compiler::opencl
