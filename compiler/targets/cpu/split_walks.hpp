// Finds the loops that are better vectorised along a thread's own row than across the warp.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Gives each loop in which a lane only walks along rows, and carries nothing but counters and
/// integer reductions, a copy for long rows. That runs lane after lane, and is left to LLVM's loop
/// vectoriser. Returns whether there is one. `step` must be as normalise_loops leaves it, and stays
/// so.
bool split_walks(llvm::Function& step);

}  // namespace crosswarp::compiler::cpu
