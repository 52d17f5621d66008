// Gives a loop over a pixel's channels a form for each of the usual channel counts.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// No instruction scatters bytes or shorts. So a short walk that stores them, with lanes that are a
/// run-time number of elements apart, gets copies in which that number is 2, 3 and 4, and the
/// accesses are vectors. `step` must be as split_walks leaves it, and stays so.
void guess_strides(llvm::Function& step);

}  // namespace crosswarp::compiler::cpu
