// Finds the loops in which a thread waits for another.
#pragma once

#include <vector>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// The latch of each loop that may go round until another thread writes, as a spin lock does. Such
/// a loop never ends in lock-step. Lock-free retries and work queues are not among them, because
/// some thread gets on in each of their rounds. `function` must be as normalise_loops leaves it.
std::vector<llvm::BasicBlock*> find_spin_loops(llvm::Function& function);

}  // namespace crosswarp::compiler
