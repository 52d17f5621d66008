// Loops that run as scalar code, one lane after another.
#pragma once

#include "compiler/targets/cpu/block_emitter.hpp"

namespace crosswarp::compiler::cpu {

enum class LoopForm : std::uint8_t { as_warp, lane_by_lane };

/// Settles the form of the loop whose latch this is, as far as most_scalar_lanes has a choice.
void prefer(llvm::BasicBlock& latch, LoopForm form);
bool prefers(const llvm::Loop& loop, LoopForm form);

/// With how many live lanes, at most, a loop is faster as scalar code. That is all of
/// them where each walks a list of its own, such as a row of a sparse matrix, or keeps a stack,
/// and a few where a round costs the vector much more than one lane.
unsigned most_scalar_lanes(const llvm::Loop& loop, const ShapeAnalysis& shapes);

/// The lanes that have left a loop for `block`, with a vector for each of its phis.
struct LoopExit {
  llvm::BasicBlock* block;
  llvm::Value* lanes;
  Values results;
};

/// Runs such a loop to its end for each live lane. `initial` has a value for each header phi.
std::vector<LoopExit> emit_scalar_loop(WarpBuilder& builder, const BlockEmitter& emitter,
                                       const llvm::Loop& loop, llvm::ArrayRef<Lanes> initial,
                                       llvm::Value* mask);

}  // namespace crosswarp::compiler::cpu
