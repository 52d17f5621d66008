// Runs each warp as one vector from barrier to barrier.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/cut_at_barriers.hpp"
#include "compiler/targets/cpu/carry_choices.hpp"
#include "compiler/targets/cpu/executors.hpp"
#include "compiler/targets/cpu/guess_strides.hpp"
#include "compiler/targets/cpu/pace_loops.hpp"
#include "compiler/targets/cpu/prefetch_tiles.hpp"
#include "compiler/targets/cpu/promote_sums.hpp"
#include "compiler/targets/cpu/split_walks.hpp"
#include "compiler/targets/cpu/unroll_walks.hpp"
#include "compiler/targets/cpu/vectorise.hpp"
#include "compiler/targets/cpu/widen_indices.hpp"

namespace crosswarp::compiler::cpu {
namespace {

/// A block of one warp is in step anyway, unless a barrier must wait for lanes that are elsewhere.
bool needs_barriers(const StepFunction& step, llvm::ArrayRef<llvm::Instruction*> barriers) {
  if (step.most_warps() > 1 || step.counts_votes) return true;
  const ShapeAnalysis shapes(*step.function);
  return llvm::any_of(barriers, [&](const llvm::Instruction* barrier) {
    return shapes.control().is_under_divergence(*barrier->getParent());
  });
}

/// Leaves the module without `step.function`. Gives nothing if it would have to pace loops in a
/// kernel whose lanes may stop at different cuts, where a turn cannot be told from a barrier.
std::optional<Executor> cut_and_vectorise(const StepFunction& step, unsigned vector_bits,
                                          bool paces) {
  std::vector<llvm::Instruction*> cuts;
  for (llvm::Instruction& instruction : llvm::instructions(*step.function)) {
    if (is_barrier(instruction)) cuts.push_back(&instruction);
  }
  if (!cuts.empty() && !needs_barriers(step, cuts)) {
    for (llvm::Instruction* barrier : std::exchange(cuts, {})) barrier->eraseFromParent();
  }
  const std::size_t barriers = cuts.size();
  if (paces) llvm::append_range(cuts, pace_grid_stride_loops(step));

  const std::vector<llvm::Type*> slots = cut_at_barriers(*step.function, cuts);
  std::optional<Executor> executor;
  if (const ShapeAnalysis shapes(*step.function); shapes.keeps_step() || cuts.size() == barriers) {
    executor = {"cw_run_warps", cuts.size(), barriers, step.most_warps(),
                vectorise(step, shapes, slots, vector_bits)};
  }
  step.function->eraseFromParent();
  return executor;
}

}  // namespace

Executor execute_as_vectors(const StepFunction& step, unsigned vector_bits) {
  promote_sums(step);
  carry_choices(*step.function);
  const bool has_long_walks = split_walks(*step.function);
  // Only AVX-512 stores some bytes of a vector.
  if (has_long_walks && vector_bits >= 512) guess_strides(*step.function);
  unroll_walks(*step.function);
  widen_indices(*step.function);
  if (step.has_rows && !step.sweeps_rows) prefetch_tiles(step);
  llvm::ValueToValueMapTy copied;
  StepFunction spare = step;
  spare.function = llvm::CloneFunction(step.function, copied);
  std::optional<Executor> executor = cut_and_vectorise(step, vector_bits, true);
  if (executor) {
    spare.function->eraseFromParent();
  } else {
    executor = cut_and_vectorise(spare, vector_bits, false);
  }
  executor->has_long_walks = has_long_walks;
  return *executor;
}

}  // namespace crosswarp::compiler::cpu
