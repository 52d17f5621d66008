// Lets a block's warps go through a grid-stride loop together.
#pragma once

#include <vector>

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

/// Left alone, a warp would touch two cache lines, leap a whole grid ahead, and leave the lines
/// between to be fetched much later. So each such loop gets a copy that runs while all lanes stay
/// in it, and gives the other warps a turn after each round.
///
/// Returns the places of those turns, to be cut at. The function must be as normalise_loops leaves
/// it, and stays so.
std::vector<llvm::Instruction*> pace_grid_stride_loops(const StepFunction& step);

}  // namespace crosswarp::compiler::cpu
