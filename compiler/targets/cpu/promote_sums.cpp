// Keeps `out[i] += ...` in a register while its loop runs.
#include "compiler/targets/cpu/promote_sums.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/normalise_loops.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/cpu/copy_loop.hpp"
#include "compiler/targets/cpu/disjoint_buffers.hpp"

namespace crosswarp::compiler::cpu {
namespace {

constexpr std::size_t longest_copied_loop = 200;

/// Whether the loop updates one element, and nothing but other arguments is in the way.
bool sums_in_memory(const llvm::Loop& loop, const StepFunction& step) {
  const llvm::BasicBlock& body = *loop.getHeader();
  if (loop.getNumBlocks() != 1 || !loop.getExitBlock() || body.size() > longest_copied_loop)
    return false;
  const auto sum = llvm::find_if(body, [&](const llvm::Instruction& instruction) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    return store && loop.isLoopInvariant(store->getPointerOperand());
  });
  const bool is_plain = llvm::all_of(body, [&](const llvm::Instruction& instruction) {
    return !instruction.mayReadOrWriteMemory() || buffer_of(instruction, step);
  });
  return sum != body.end() && is_plain;
}

}  // namespace

void promote_sums(const StepFunction& step) {
  const llvm::LoopInfo loops{llvm::DominatorTree(*step.function)};
  bool changed = false;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!sums_in_memory(*loop, step)) continue;
    llvm::Value& are_disjoint = test_disjoint(*loop->getLoopPreheader()->getTerminator(), step);
    assume_disjoint(copy_loop(*loop, are_disjoint), step);
    changed = true;
  }
  if (!changed) return;
  run_passes(*step.function->getParent(), "function(loop-mssa(licm<no-allowspeculation>))");
  normalise_loops(*step.function);
}

}  // namespace crosswarp::compiler::cpu
