// Runs each warp as one vector from barrier to barrier.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/cut_at_barriers.hpp"
#include "compiler/targets/cpu/executors.hpp"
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

}  // namespace

Executor execute_as_vectors(StepFunction& step, unsigned vector_bits) {
  widen_indices(*step.function);
  std::vector<llvm::Instruction*> cuts;
  for (llvm::Instruction& instruction : llvm::instructions(*step.function)) {
    if (is_barrier(instruction)) cuts.push_back(&instruction);
  }
  if (!cuts.empty() && !needs_barriers(step, cuts)) {
    for (llvm::Instruction* barrier : std::exchange(cuts, {})) barrier->eraseFromParent();
  }
  const std::vector<llvm::Type*> slots = cut_at_barriers(*step.function, cuts);
  const std::uint64_t context_bytes =
      vectorise(step, ShapeAnalysis(*step.function), slots, vector_bits);
  std::exchange(step.function, nullptr)->eraseFromParent();
  return {"cw_run_warps", cuts.size(), cuts.size(), step.most_warps(), context_bytes};
}

}  // namespace crosswarp::compiler::cpu
