// Unrolls the loops in which every lane reads along a row of its own.
#include "compiler/targets/cpu/unroll_walks.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/passes/normalise_loops.hpp"
#include "compiler/targets/cpu/copy_loop.hpp"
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

/// The loops to unroll, with what LLVM needs to know of them.
struct Walks {
  explicit Walks(llvm::Function& step)
      : dominators(step),
        loops(dominators),
        assumptions(step),
        no_library(llvm::Triple(step.getParent()->getTargetTriple())),
        library(no_library),
        evolution(step, library, assumptions, dominators, loops) {
    if (loops.empty()) return;
    const ShapeAnalysis shapes(step);
    for (const llvm::Loop* loop : shapes.control().loops().getLoopsInPreorder()) {
      if (walks_rows(*loop, shapes)) chosen.push_back(loops.getLoopFor(loop->getHeader()));
    }
  }

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::AssumptionCache assumptions;
  llvm::TargetLibraryInfoImpl no_library;
  llvm::TargetLibraryInfo library;
  llvm::ScalarEvolution evolution;
  llvm::SmallVector<llvm::Loop*> chosen;
};

/// The unsigned indices of a loop that count up by one. Their elements are adjacent only if they
/// do not wrap around.
struct UnsignedIndices {
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Value*>> starts;  ///< Of each extension.
  llvm::Value* none_wraps = nullptr;
};

UnsignedIndices find_unsigned_indices(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  llvm::Instruction* entrance = loop.getLoopPreheader()->getTerminator();
  llvm::SCEVExpander expander(evolution, entrance->getDataLayout(), "walk");
  const llvm::SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
  if (llvm::isa<llvm::SCEVCouldNotCompute>(repeats) ||
      !expander.isSafeToExpandAt(repeats, entrance))
    return {};
  UnsignedIndices found;
  llvm::IRBuilder<> builder(entrance);
  for (llvm::Instruction& extension : *loop.getHeader()) {
    if (!llvm::isa<llvm::ZExtInst>(extension) || extension.hasNonNeg() ||
        extension.getOperand(0)->getType() != repeats->getType())
      continue;
    const auto* index =
        llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(extension.getOperand(0)));
    if (!index || index->getLoop() != &loop || !index->getStepRecurrence(evolution)->isOne() ||
        !expander.isSafeToExpandAt(index->getStart(), entrance))
      continue;
    llvm::Value* start = expander.expandCodeFor(index->getStart(), nullptr, entrance);
    llvm::Value* room = builder.CreateNot(expander.expandCodeFor(repeats, nullptr, entrance));
    llvm::Value* fits = builder.CreateFreeze(builder.CreateICmpULE(start, room));
    found.none_wraps = found.none_wraps ? builder.CreateAnd(found.none_wraps, fits) : fits;
    found.starts.emplace_back(&extension, builder.CreateZExt(start, extension.getType()));
  }
  return found;
}

/// Makes the loop count in wide indices, and leaves the lanes that would wrap to a copy.
void count_wide(const llvm::Loop& loop, const UnsignedIndices& indices) {
  llvm::BasicBlock* body = loop.getHeader();
  llvm::BasicBlock* preheader = loop.getLoopPreheader();
  llvm::IRBuilder<> builder(preheader->getTerminator());
  prefer(*copy_loop(loop, *builder.CreateNot(indices.none_wraps)).back(), LoopForm::lane_by_lane);
  builder.SetInsertPoint(body, body->begin());
  llvm::PHINode* round = builder.CreatePHI(builder.getInt64Ty(), 2);
  for (const auto& [extension, start] : indices.starts) {
    builder.SetInsertPoint(extension);
    extension->replaceAllUsesWith(
        builder.CreateAdd(start, builder.CreateZExtOrTrunc(round, start->getType())));
    extension->eraseFromParent();
  }
  builder.SetInsertPoint(body->getTerminator());
  round->addIncoming(builder.getInt64(0), preheader);
  round->addIncoming(builder.CreateAdd(round, builder.getInt64(1)), body);
}

}  // namespace

void unroll_walks(llvm::Function& step) {
  std::optional<Walks> walks(step);
  if (walks->chosen.empty()) return;
  llvm::SmallVector<std::pair<llvm::Loop*, UnsignedIndices>> narrow;
  for (llvm::Loop* loop : walks->chosen) {
    if (UnsignedIndices indices = find_unsigned_indices(*loop, walks->evolution);
        indices.none_wraps)
      narrow.emplace_back(loop, std::move(indices));
  }
  for (const auto& [loop, indices] : narrow) count_wide(*loop, indices);
  if (!narrow.empty()) {
    normalise_loops(step);
    walks.emplace(step);
  }

  const llvm::TargetTransformInfo costs(step.getDataLayout());
  llvm::OptimizationRemarkEmitter remarks(&step, nullptr);
  for (llvm::Loop* loop : walks->chosen) {
    const llvm::LoopUnrollResult result = llvm::UnrollLoop(
        loop, {.Count = rounds_at_once, .Runtime = true, .AllowExpensiveTripCount = true},
        &walks->loops, &walks->evolution, &walks->dominators, &walks->assumptions, &costs, &remarks,
        /*PreserveLCSSA=*/true);
    if (result == llvm::LoopUnrollResult::PartiallyUnrolled)
      prefer(*loop->getLoopLatch(), LoopForm::as_warp);
  }
  normalise_loops(step);
}

}  // namespace crosswarp::compiler::cpu
