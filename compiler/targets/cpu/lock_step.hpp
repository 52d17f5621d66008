// Decides whether the lanes of a warp can run as one vector.
#pragma once

#include <string>

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Says, with file and line, why lock-step could hang or give another answer than a GPU's; empty if
/// it cannot. `step` must be as normalise_loops leaves it.
std::string find_obstacle_to_lock_step(llvm::Function& step);

}  // namespace crosswarp::compiler::cpu
