// Chooses the loops to unroll. LLVM's own pass also peels, and knows nothing of private arrays.
#include "compiler/passes/unroll_loops.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace crosswarp::compiler {
namespace {

/// When a loop is unrolled, for one reason to do so.
struct Allowance {
  std::uint64_t instructions;  ///< After unrolling.
  unsigned uncertain_trips;    ///< For a loop of which only the greatest trip count is known.
};
constexpr Allowance when_asked{32768, 32};
constexpr Allowance for_private_array{4096, 16};
constexpr Allowance when_short{256, 0};
/// For loops such as `for (y = threadIdx.y; y < 32; y += 8)`, whose exits fold once the block is
/// known. Exits that stay would keep a GPU from overlapping the trips' loads.
constexpr Allowance when_short_in_known_block{256, 8};

/// A thread's registers on a GPU hold no more.
constexpr std::uint64_t largest_array_in_registers = 1024;

/// Whether unrolling makes `value` differ by a constant from trip to trip.
bool follows_counter(const llvm::Value& value, const llvm::Loop& loop, int depth = 8) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!instruction || !loop.contains(instruction) || instruction->mayReadFromMemory()) return false;
  if (llvm::isa<llvm::PHINode>(value) && instruction->getParent() == loop.getHeader()) return true;
  return depth > 0 && llvm::any_of(instruction->operands(), [&](const llvm::Value* operand) {
           return follows_counter(*operand, loop, depth - 1);
         });
}

bool indexes_private_array(const llvm::Instruction& access, const llvm::Loop& loop) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  if (!address) return false;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects);
  const auto* array = objects.size() == 1 ? llvm::dyn_cast<llvm::AllocaInst>(objects[0]) : nullptr;
  return array && array->isStaticAlloca() &&
         *array->getAllocationSize(access.getDataLayout()) <= largest_array_in_registers &&
         follows_counter(*address, loop);
}

bool should_unroll(const llvm::Loop& loop, unsigned trips, llvm::ScalarEvolution& evolution,
                   Allowance allowance) {
  const std::optional<int> count =
      llvm::getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
  if (trips == 0 || llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable") ||
      (count && static_cast<unsigned>(*count) < trips - 1)) {
    return false;
  }
  std::uint64_t size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      size += !llvm::isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::BranchInst>(instruction);
      if (indexes_private_array(instruction, loop)) allowance = for_private_array;
    }
  }
  if (count || llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.enable") ||
      llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full")) {
    allowance = when_asked;
  }
  llvm::SmallVector<llvm::BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  const bool is_certain = llvm::any_of(exits, [&](const llvm::BasicBlock* exit) {
    return evolution.getSmallConstantTripCount(&loop, exit) == trips;
  });
  return size * trips <= allowance.instructions &&
         (is_certain || trips <= allowance.uncertain_trips);
}

}  // namespace

bool unroll_loops(llvm::Function& kernel, bool block_is_known) {
  llvm::DominatorTree dominators(kernel);
  llvm::LoopInfo loops(dominators);
  if (loops.empty()) return false;
  llvm::AssumptionCache assumptions(kernel);
  const llvm::TargetLibraryInfoImpl no_library{llvm::Triple(kernel.getParent()->getTargetTriple())};
  llvm::TargetLibraryInfo library(no_library);
  llvm::ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
  const llvm::TargetTransformInfo costs(kernel.getDataLayout());
  llvm::OptimizationRemarkEmitter remarks(&kernel, nullptr);
  for (llvm::Loop* loop : loops) {
    llvm::simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
  }
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, &evolution);

  const Allowance least = block_is_known ? when_short_in_known_block : when_short;
  bool changed = false;
  const llvm::SmallVector<llvm::Loop*, 4> outer_first = loops.getLoopsInPreorder();
  for (llvm::Loop* loop : llvm::reverse(outer_first)) {
    const unsigned trips = evolution.getSmallConstantMaxTripCount(loop);
    if (!should_unroll(*loop, trips, evolution, least)) continue;
    changed |= llvm::UnrollLoop(loop, {.Count = trips}, &loops, &evolution, &dominators,
                                &assumptions, &costs, &remarks,
                                /*PreserveLCSSA=*/true) != llvm::LoopUnrollResult::Unmodified;
  }
  return changed;
}

}  // namespace crosswarp::compiler
