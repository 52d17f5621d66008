// Unrolls the loops in which every lane reads along a row of its own.
#include "compiler/targets/cpu/unroll_walks.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/passes/normalise_loops.hpp"
#include "compiler/targets/cpu/linear_address.hpp"
#include "compiler/targets/cpu/scalar_loops.hpp"

namespace crosswarp::compiler::cpu {
namespace {

constexpr unsigned rounds_at_once = 8;
constexpr std::size_t longest_walk = 64;

bool walks_rows(const llvm::Loop& loop, const ShapeAnalysis& shapes) {
  const llvm::BasicBlock& body = *loop.getHeader();
  // A load may not be moved past a store, and so could not join the one before.
  if (loop.getNumBlocks() != 1 || body.size() > longest_walk ||
      prefers(loop, LoopForm::lane_by_lane) ||
      llvm::any_of(body, [](const auto& instruction) { return instruction.mayWriteToMemory(); })) {
    return false;
  }
  const llvm::DataLayout& layout = body.getDataLayout();
  bool walks = false;
  bool gathers = false;
  for (const llvm::Instruction& instruction : body) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!load) continue;
    const auto size = static_cast<std::int64_t>(layout.getTypeAllocSize(load->getType()));
    const LaneShape shape = shapes.shape_of(*load->getPointerOperand());
    if (!shape.is_varying() && shape.distance(1) <= rounds_at_once * size) continue;
    (LinearAddress(*load->getPointerOperand(), layout).step_in(loop) == size ? walks : gathers) =
        true;
  }
  // Rows of different lengths that lead on to other memory are better left to scalar code.
  return walks && !(gathers && shapes.control().is_divergent(loop));
}

}  // namespace

void unroll_walks(llvm::Function& step) {
  llvm::DominatorTree dominators(step);
  llvm::LoopInfo loops(dominators);
  if (loops.empty()) return;
  llvm::SmallVector<llvm::Loop*> chosen;
  const ShapeAnalysis shapes(step);
  for (const llvm::Loop* loop : shapes.control().loops().getLoopsInPreorder()) {
    if (walks_rows(*loop, shapes)) chosen.push_back(loops.getLoopFor(loop->getHeader()));
  }
  if (chosen.empty()) return;

  llvm::AssumptionCache assumptions(step);
  const llvm::TargetLibraryInfoImpl no_library{llvm::Triple(step.getParent()->getTargetTriple())};
  llvm::TargetLibraryInfo library(no_library);
  llvm::ScalarEvolution evolution(step, library, assumptions, dominators, loops);
  const llvm::TargetTransformInfo costs(step.getDataLayout());
  llvm::OptimizationRemarkEmitter remarks(&step, nullptr);
  for (llvm::Loop* loop : chosen) {
    const llvm::LoopUnrollResult result = llvm::UnrollLoop(
        loop, {.Count = rounds_at_once, .Runtime = true, .AllowExpensiveTripCount = true}, &loops,
        &evolution, &dominators, &assumptions, &costs, &remarks,
        /*PreserveLCSSA=*/true);
    if (result == llvm::LoopUnrollResult::PartiallyUnrolled)
      prefer(*loop->getLoopLatch(), LoopForm::as_warp);
  }
  normalise_loops(step);
}

}  // namespace crosswarp::compiler::cpu
