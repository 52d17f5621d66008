// Chooses how the threads of a block meet, so that no `barrier()` is ever divergent.
#include "compiler/targets/opencl/form.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/failure.hpp"
#include "compiler/passes/divergence.hpp"
#include "compiler/passes/normalise_loops.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/spin_loops.hpp"
#include "compiler/targets/opencl/flavour.hpp"
#include "compiler/targets/opencl/guard_regions.hpp"
#include "compiler/targets/opencl/patterns.hpp"
#include "compiler/targets/opencl/predicate.hpp"
#include "compiler/targets/opencl/stages.hpp"
#include "compiler/targets/opencl/steps.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using protocol::OpenclFlavour;
using Calls = std::vector<Instruction*>;
/// For each block, a set of calls by their index.
using CallSets = llvm::DenseMap<const BasicBlock*, llvm::BitVector>;

/// A driver for CPUs makes loops of what lies between barriers, and takes minutes over many more.
constexpr int most_emulated_exchanges = 48;

Calls find_calls(llvm::Function& kernel, bool (*is_wanted)(const llvm::Value&)) {
  Calls calls;
  for (Instruction& instruction : llvm::instructions(kernel)) {
    if (is_wanted(instruction)) calls.push_back(&instruction);
  }
  return calls;
}

/// Whether `value` is a warp operation whose lanes may wait for lanes elsewhere in the code.
bool names_its_lanes(const llvm::Value& value) {
  return is_warp_operation(value) && primitive_of(value) != Primitive::active_mask &&
         primitive_of(*llvm::cast<llvm::CallInst>(value).getArgOperand(0)) !=
             Primitive::active_mask;
}

bool moves_values(const llvm::Value* call) {
  return primitive_of(*call) == Primitive::shuffle || primitive_of(*call) == Primitive::ballot;
}

enum class Reach : std::uint8_t { first_call, rest_of_round };

/// The calls that a thread can come to from each block.
CallSets calls_ahead(const ControlDivergence& control, const Calls& calls, Reach reach) {
  CallSets own;
  CallSets ahead;
  for (const BasicBlock* block : control.order()) ahead[block].resize(calls.size());
  for (const auto& [index, call] : llvm::enumerate(calls)) ahead[call->getParent()].set(index);
  own = ahead;
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : llvm::reverse(control.order())) {
      if (reach == Reach::first_call && own[block].any()) continue;
      for (const BasicBlock* next : llvm::successors(block)) {
        if (reach == Reach::rest_of_round && control.dominators().dominates(next, block)) continue;
        changed |= ahead[next].test(ahead[block]);
        ahead[block] |= ahead[next];
      }
    }
  }
  return ahead;
}

bool may_touch_common_memory(const Instruction& instruction) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  return instruction.mayReadOrWriteMemory() &&
         !(pointer && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)));
}

/// Whether, in lock-step, threads that leave by `way_out` are done before the others' next barrier.
bool leaves_in_time(const BasicBlock& branch, const BasicBlock* way_out, const Stages& stages) {
  std::size_t deadline = stages.position.lookup(&branch);
  while (deadline < stages.in_order.size() && stages.in_order[deadline].kind != Stage::loop_end &&
         !is_barrier(stages.in_order[deadline].blocks.front()->front())) {
    ++deadline;
  }
  return llvm::none_of(llvm::depth_first(way_out), [&](const BasicBlock* block) {
    return stages.position.lookup(block) > deadline &&
           llvm::any_of(*block, may_touch_common_memory);
  });
}

/// Why running the stages in lock-step could differ from what CUDA does, or nothing.
std::string obstacle_to_lock_step(llvm::Function& kernel, const ControlDivergence& control,
                                  const Stages& stages) {
  CallSets barriers = calls_ahead(control, find_calls(kernel, is_barrier), Reach::first_call);
  CallSets exchanges =
      calls_ahead(control, find_calls(kernel, names_its_lanes), Reach::rest_of_round);
  for (const BasicBlock* block : control.order()) {
    if (!control.has_divergent_branch(*block)) continue;
    const Instruction& branch = *block->getTerminator();
    const BasicBlock* one = branch.getSuccessor(0);
    const BasicBlock* other = branch.getSuccessor(1);
    if (barriers[other].none()) std::swap(one, other);
    if (barriers[one] != barriers[other] &&
        (barriers[one].any() || !leaves_in_time(*block, one, stages))) {
      return source_location(branch) + ": threads may go past a barrier that others wait at";
    }
    const llvm::Loop* loop = control.loops().getLoopFor(block);
    const bool leaves_loop = loop && loop->isLoopExiting(block);
    if (!leaves_loop && exchanges[one].test(exchanges[other]) &&
        exchanges[other].test(exchanges[one])) {
      return source_location(branch) + ": both sides of a branch have warp operations";
    }
  }
  return {};
}

/// In lock-step every lane has come when an operation runs, so only a ballot reads its mask.
void drop_unread_masks(const Calls& exchanges) {
  for (Instruction* call : exchanges) {
    const std::optional<Primitive> primitive = primitive_of(*call);
    if (primitive != Primitive::shuffle && primitive != Primitive::warp_sync) continue;
    call->setOperand(0, llvm::Constant::getAllOnesValue(call->getOperand(0)->getType()));
  }
  for (Instruction* call : exchanges) {
    if (!call->getType()->isVoidTy() && call->use_empty()) call->eraseFromParent();
  }
}

/// NVIDIA's own barrier ignores threads that have returned, wherever the others meet.
void use_hardware_barriers(const Calls& barriers) {
  for (Instruction* barrier : barriers) {
    if (primitive_of(*barrier) != Primitive::barrier) continue;
    llvm::IRBuilder<> builder(barrier);
    call_c(builder, builder.getVoidTy(), "cw_barrier_of_live_threads()");
    barrier->eraseFromParent();
  }
}

bool releases(const llvm::Value& value) {
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&value)) {
    return isReleaseOrStronger(fence->getOrdering());
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&value)) {
    return isReleaseOrStronger(store->getOrdering());
  }
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&value)) {
    return isReleaseOrStronger(update->getOrdering());
  }
  const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&value);
  return swap && isReleaseOrStronger(swap->getSuccessOrdering());
}

/// Where a thread lets the others take a step: in each round of a wait, and on an unknown device
/// before it hands data to one that waits. OpenCL C 1.2 makes that visible only through a barrier.
std::vector<Instruction*> find_yields(llvm::Function& kernel,
                                      llvm::ArrayRef<BasicBlock*> spin_latches,
                                      OpenclFlavour flavour) {
  std::vector<Instruction*> yields;
  if (!spin_latches.empty() && flavour == OpenclFlavour::local_memory) {
    yields = find_calls(kernel, releases);
  }
  for (BasicBlock* latch : spin_latches) yields.push_back(latch->getTerminator());
  return yields;
}

ChosenForm choose_and_apply(llvm::Function& kernel, OpenclFlavour flavour) {
  Calls meetings = find_calls(kernel, is_barrier);
  const Calls exchanges = find_calls(kernel, is_warp_operation);
  llvm::DenseSet<const BasicBlock*> meeting_blocks;
  for (Instruction* barrier : meetings) meeting_blocks.insert(isolate(*barrier));
  for (Instruction* exchange : exchanges) {
    const BasicBlock* block = isolate(*exchange);
    if (is_gpu(flavour)) continue;
    meeting_blocks.insert(block);
    meetings.push_back(exchange);
  }

  const BlockUniformity uniformity(kernel);
  const ControlDivergence& control = uniformity.control();
  const auto divergent = llvm::find_if(meetings, [&](const Instruction* meeting) {
    return control.is_under_divergence(*meeting->getParent());
  });
  if (flavour == OpenclFlavour::nvidia) {
    if (divergent != meetings.end()) use_hardware_barriers(meetings);
    return {};
  }

  const Stages stages = order_into_stages(control, meeting_blocks);
  const std::vector<BasicBlock*> spin_latches = find_spin_loops(kernel);
  std::string obstacle = obstacle_to_lock_step(kernel, control, stages);
  if (!spin_latches.empty()) {
    obstacle = source_location(*spin_latches.front()->getTerminator()) +
               ": a loop may wait for another thread";
  } else if (flavour == OpenclFlavour::local_memory &&
             llvm::count_if(exchanges, moves_values) > most_emulated_exchanges) {
    obstacle = source_location(*exchanges.back()) + ": there are many warp operations";
  }
  if (!obstacle.empty()) {
    make_step_function(kernel, find_yields(kernel, spin_latches, flavour));
    return {Form::stepped, obstacle};
  }

  ChosenForm chosen;
  if (divergent != meetings.end()) {
    chosen = {Form::predicated, source_location(**divergent) + ": not all threads may come here"};
  }
  drop_unread_masks(exchanges);
  if (chosen.form == Form::predicated) predicate(kernel, stages);
  return chosen;
}

}  // namespace

ChosenForm apply_form(llvm::Function& kernel, OpenclFlavour flavour) {
  normalise_loops(kernel);
  ChosenForm chosen = choose_and_apply(kernel, flavour);
  if (flavour == OpenclFlavour::local_memory && chosen.form != Form::stepped) guard_regions(kernel);
  for (BasicBlock& block : llvm::make_early_inc_range(kernel)) {
    if (block.getSinglePredecessor()) llvm::FoldSingleEntryPHINodes(&block);
    llvm::MergeBlockIntoPredecessor(&block);
  }
  return chosen;
}

}  // namespace crosswarp::compiler::opencl
