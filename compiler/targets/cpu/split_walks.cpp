// Finds the loops that are better vectorised along a thread's own row than across the warp.
#include "compiler/targets/cpu/split_walks.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/passes/normalise_loops.hpp"
#include "compiler/targets/cpu/copy_loop.hpp"
#include "compiler/targets/cpu/linear_address.hpp"
#include "compiler/targets/cpu/scalar_loops.hpp"
#include "compiler/targets/cpu/warp_memory.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;

constexpr unsigned shortest_long_row = 16;
constexpr std::size_t longest_split_loop = 200;
/// A round this short is fast as scalar code, should it depend on the one before.
constexpr std::size_t longest_serial_loop = 24;
constexpr std::int64_t most_walked_fields = 4;

bool has_vector_form(const Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return llvm::isTriviallyVectorizable(call->getIntrinsicID());
  if (instruction.isIntDivRem()) return llvm::isa<llvm::Constant>(instruction.getOperand(1));
  return !instruction.isAtomic() && !instruction.isVolatile() &&
         !instruction.getType()->isStructTy();
}

/// Sums of floats must keep their order.
bool carries_nothing_serial(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  return llvm::all_of(loop.getHeader()->phis(), [&](llvm::PHINode& phi) {
    if (!evolution.isSCEVable(phi.getType())) return false;
    const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi));
    llvm::RecurrenceDescriptor reduction;
    return (counter && counter->isAffine()) ||
           llvm::RecurrenceDescriptor::isReductionPHI(&phi, &loop, reduction);
  });
}

/// Whether all accesses move along rows or stay, the lanes of one at least are far apart, and no
/// long round reads what another one writes.
bool only_walks(const llvm::Loop& loop, llvm::ArrayRef<Instruction*> body,
                const ShapeAnalysis& shapes) {
  struct Walk {
    LinearAddress address;
    std::int64_t step;
    bool stores;
  };
  const llvm::DataLayout& layout = loop.getHeader()->getDataLayout();
  llvm::SmallVector<Walk, 4> walks;
  bool is_far = false;
  for (Instruction* access : body) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(access);
    if (!pointer) continue;
    const LinearAddress address(*pointer, layout);
    const auto size =
        static_cast<std::int64_t>(layout.getTypeAllocSize(llvm::getLoadStoreType(access)));
    const bool stores = llvm::isa<llvm::StoreInst>(access);
    const std::int64_t longest = most_walked_fields * size;
    const std::optional<std::int64_t> signed_step = address.step_in(loop);
    if (!signed_step || *signed_step < -longest || *signed_step > longest) return false;
    const std::int64_t step = std::abs(*signed_step);
    if (stores && step < size) return false;
    const LaneShape shape = shapes.shape_of(*pointer);
    is_far |=
        step != 0 && (shape.is_varying() || std::abs(shape.distance(1)) > longest_step(size, 1));
    walks.push_back({address, step, stores});
  }
  if (body.size() <= longest_serial_loop) return is_far;
  return is_far && llvm::none_of(walks, [&](const Walk& written) {
           return written.stores && llvm::any_of(walks, [&](const Walk& other) {
                    return other.address.terms == written.address.terms &&
                           std::abs(other.address.offset - written.address.offset) >= written.step;
                  });
         });
}

}  // namespace

bool split_walks(llvm::Function& step) {
  llvm::DominatorTree dominators(step);
  llvm::LoopInfo loops(dominators);
  if (loops.empty()) return false;
  const ShapeAnalysis shapes(step);
  llvm::AssumptionCache assumptions(step);
  const llvm::TargetLibraryInfoImpl no_library{llvm::Triple(step.getParent()->getTargetTriple())};
  llvm::TargetLibraryInfo library(no_library);
  llvm::ScalarEvolution evolution(step, library, assumptions, dominators, loops);
  llvm::SCEVExpander expander(evolution, step.getDataLayout(), "rounds");

  llvm::SmallVector<std::pair<llvm::Loop*, llvm::Value*>> chosen;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || loop->getExitingBlock() != loop->getLoopLatch()) continue;
    llvm::SmallVector<Instruction*> body;
    for (llvm::BasicBlock* block : loop->blocks())
      llvm::append_range(body, llvm::make_pointer_range(*block));
    if (body.size() > longest_split_loop ||
        !llvm::all_of(llvm::make_pointee_range(body), has_vector_form) ||
        !only_walks(*loop, body, shapes) || !carries_nothing_serial(*loop, evolution)) {
      continue;
    }
    const llvm::SCEV* repeats = evolution.getBackedgeTakenCount(loop);
    Instruction* entrance = loop->getLoopPreheader()->getTerminator();
    if (llvm::isa<llvm::SCEVCouldNotCompute>(repeats) ||
        !expander.isSafeToExpandAt(repeats, entrance)) {
      continue;
    }
    llvm::Value* count = expander.expandCodeFor(repeats, nullptr, entrance);
    llvm::IRBuilder<> builder(entrance);
    llvm::Value* is_long =
        builder.CreateICmpUGE(builder.CreateZExtOrTrunc(count, builder.getInt64Ty()),
                              builder.getInt64(shortest_long_row - 1));
    chosen.emplace_back(loop, builder.CreateFreeze(is_long));
  }
  for (const auto& [loop, is_long] : chosen) {
    llvm::BasicBlock& short_form = *loop->getLoopLatch();
    prefer(*copy_loop(*loop, *is_long).back(), LoopForm::lane_by_lane);
    if (!shapes.control().is_divergent(*shapes.control().loops().getLoopFor(&short_form)))
      prefer(short_form, LoopForm::as_warp);
  }
  if (!chosen.empty()) normalise_loops(step);
  return !chosen.empty();
}

}  // namespace crosswarp::compiler::cpu
