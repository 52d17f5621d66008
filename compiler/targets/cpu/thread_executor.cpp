// Runs one thread at a time. This is for kernels that would hang in lock-step, and it is the
// vectoriser's oracle.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>

#include "compiler/passes/cut_at_barriers.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/targets/cpu/executors.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using Builder = llvm::IRBuilder<>;

llvm::Value* field(Builder& builder, const StepFunction& step, std::uint64_t offset) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), step[step_context], offset);
}

/// Tells the scheduler what the thread waits for, and returns the place at which to cut.
llvm::Instruction* wait_for(Builder& builder, const StepFunction& step, Wait wait) {
  builder.CreateStore(builder.getInt32(static_cast<std::uint32_t>(wait)),
                      field(builder, step, offsetof(Thread, wait)));
  return call_primitive(builder, Primitive::barrier);
}

Wait wait_of(Primitive primitive) {
  switch (primitive) {
    case Primitive::warp_sync: return Wait::warp_sync;
    case Primitive::shuffle: return Wait::shuffle;
    case Primitive::ballot: return Wait::ballot;
    case Primitive::active_mask: return Wait::active_mask;
    default: return Wait::barrier;
  }
}

llvm::Instruction* hand_to_scheduler(llvm::CallInst& call, Primitive primitive,
                                     const StepFunction& step) {
  Builder builder(&call);
  for (const auto [index, operand] : llvm::enumerate(call.args())) {
    builder.CreateStore(
        operand, field(builder, step, offsetof(Thread, operands) + index * sizeof(std::uint32_t)));
  }
  llvm::Instruction* cut = wait_for(builder, step, wait_of(primitive));
  if (!call.use_empty()) {
    call.replaceAllUsesWith(
        builder.CreateLoad(call.getType(), field(builder, step, offsetof(Thread, result))));
  }
  call.eraseFromParent();
  return cut;
}

/// Gives a turn to the others on the way round each spin loop, though not on the way out of it.
void add_turns(const StepFunction& step, llvm::ArrayRef<llvm::BasicBlock*> latches,
               std::vector<llvm::Instruction*>& cuts) {
  const llvm::DominatorTree dominators(*step.function);
  std::vector<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>> back_edges;
  for (llvm::BasicBlock* latch : latches) {
    for (llvm::BasicBlock* next : llvm::successors(latch)) {
      if (dominators.dominates(next, latch)) back_edges.emplace_back(latch, next);
    }
  }
  for (const auto& [latch, header] : back_edges) {
    Builder builder(llvm::SplitEdge(latch, header)->getTerminator());
    cuts.push_back(wait_for(builder, step, Wait::turn));
  }
}

/// What was left on the stack for a debugger belongs to one thread. It is at the same address in
/// each step, since the scheduler calls from one place.
void keep_stack(const StepFunction& step, Layout& context) {
  const llvm::DataLayout& layout = step.function->getDataLayout();
  llvm::SmallVector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : llvm::instructions(*step.function)) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      variables.push_back(variable);
  }
  llvm::BasicBlock& first = step.function->getEntryBlock();
  for (llvm::AllocaInst* variable : variables) {
    if (variable != &first.front()) variable->moveBefore(&first.front());
  }
  Builder entry(step.function->getContext());
  entry.SetInsertPointPastAllocas(step.function);
  entry.SetCurrentDebugLocation({});
  for (llvm::AllocaInst* variable : variables) {
    const std::uint64_t bytes = variable->getAllocationSize(layout)->getFixedValue();
    llvm::Value* kept = field(entry, step, context.reserve(bytes, llvm::Align(1)));
    entry.CreateMemCpy(variable, {}, kept, {}, bytes);
    for (llvm::BasicBlock& block : *step.function) {
      if (llvm::isa<llvm::ReturnInst>(block.getTerminator()))
        Builder(block.getTerminator()).CreateMemCpy(kept, {}, variable, {}, bytes);
    }
  }
}

std::uint64_t place_slots(const StepFunction& step, llvm::ArrayRef<llvm::Type*> slots) {
  const llvm::DataLayout& layout = step.function->getDataLayout();
  Layout context{sizeof(Thread)};
  std::vector<std::uint64_t> offsets;
  for (const auto [slot, type] : llvm::enumerate(slots)) {
    offsets.push_back(slot == resume_slot ? offsetof(Thread, resume)
                                          : context.reserve(layout.getTypeAllocSize(type),
                                                            layout.getABITypeAlign(type)));
  }
  for (llvm::Instruction& call : llvm::make_early_inc_range(llvm::instructions(*step.function))) {
    const std::optional<SlotAccess> access = slot_access_of(call);
    if (!access) continue;
    Builder builder(&call);
    llvm::Value* address = field(builder, step, offsets[access->slot]);
    if (access->saved) {
      builder.CreateStore(access->saved, address);
    } else {
      call.replaceAllUsesWith(builder.CreateLoad(call.getType(), address));
    }
    call.eraseFromParent();
  }
  if (!slots.empty()) keep_stack(step, context);
  return llvm::alignTo(context.size, 16);
}

}  // namespace

Executor execute_thread_at_a_time(const StepFunction& step,
                                  llvm::ArrayRef<llvm::BasicBlock*> latches) {
  // The scheduler takes a lower resume point to be earlier in the kernel.
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(step.function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
      if (const std::optional<Primitive> primitive = primitive_of(instruction)) {
        cuts.push_back(
            hand_to_scheduler(llvm::cast<llvm::CallInst>(instruction), *primitive, step));
      }
    }
  }
  add_turns(step, latches, cuts);
  const std::uint64_t context_bytes = place_slots(step, cut_at_barriers(*step.function, cuts));
  return {"cw_run_threads", cuts.size(), cuts.size(), std::uint64_t{warp_size} * step.most_warps(),
          context_bytes};
}

}  // namespace crosswarp::compiler::cpu
