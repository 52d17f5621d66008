// The stepped form: each thread is a state machine, and support/steps.cl schedules them.
#include "compiler/targets/opencl/steps.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/cut_at_barriers.hpp"
#include "compiler/passes/divergence.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/patterns.hpp"
#include "compiler/targets/opencl/stages.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

/// Lanes learn who is active in the order of the stages. Asking at the end of each round too keeps
/// a lane from running into the next round while another is still in this one.
void converge_after_rounds(llvm::Function& kernel) {
  const llvm::LoopInfo loops{llvm::DominatorTree(kernel)};
  llvm::SetVector<BasicBlock*> latches;
  for (const Instruction& instruction : llvm::instructions(kernel)) {
    if (primitive_of(instruction) != Primitive::active_mask) continue;
    for (const llvm::Loop* loop = loops.getLoopFor(instruction.getParent()); loop;
         loop = loop->getParentLoop()) {
      latches.insert(loop->getLoopLatch());
    }
  }
  for (BasicBlock* latch : latches) {
    llvm::IRBuilder<> builder(latch->getTerminator());
    isolate(*call_primitive(builder, Primitive::active_mask));
  }
}

std::string request_for(Primitive primitive, std::size_t order) {
  switch (primitive) {
    case Primitive::barrier: return "cw_wait(thread, CW_AT_BARRIER, 0, 0, 0)";
    case Primitive::barrier_count: return "cw_wait(thread, CW_AT_BARRIER, 0, $0 != 0, 0)";
    case Primitive::warp_sync: return "cw_wait(thread, CW_VOTING, $0, 0, 0)";
    case Primitive::ballot: return "cw_wait(thread, CW_VOTING, $0, $1, 0)";
    case Primitive::shuffle: return "cw_wait(thread, CW_SHUFFLING, $0, $1, $2)";
    default: return "cw_wait(thread, CW_CONVERGING, 0, 0, " + std::to_string(order) + ")";
  }
}

/// Something without a result, for cut_at_barriers to cut at.
Instruction* mark_cut(llvm::IRBuilderBase& builder) {
  return call_primitive(builder, Primitive::barrier);
}

std::vector<Instruction*> replace_meetings(llvm::Function& kernel) {
  llvm::DenseSet<const BasicBlock*> meetings;
  for (const BasicBlock& block : kernel) {
    if (is_barrier(block.front()) || is_warp_operation(block.front())) meetings.insert(&block);
  }
  std::vector<Instruction*> cuts;
  for (const Stage& stage : order_into_stages(ControlDivergence(kernel), meetings).in_order) {
    if (stage.kind != Stage::meeting) continue;
    auto& call = llvm::cast<llvm::CallInst>(stage.blocks.front()->front());
    llvm::IRBuilder<> builder(&call);
    call_c(builder, builder.getVoidTy(), request_for(*primitive_of(call), cuts.size()),
           llvm::SmallVector<llvm::Value*>(call.args()));
    cuts.push_back(mark_cut(builder));
    if (!call.use_empty()) {
      call.replaceAllUsesWith(call_c(builder, call.getType(), "thread->answer"));
    }
    call.eraseFromParent();
  }
  return cuts;
}

void place_slots(llvm::Function& kernel, llvm::ArrayRef<llvm::Type*> types) {
  llvm::IRBuilder<> entry(kernel.getContext());
  std::vector<llvm::Value*> slots(types.size());
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    const std::optional<SlotAccess> access = slot_access_of(instruction);
    if (!access) continue;
    llvm::IRBuilder<> builder(&instruction);
    llvm::Type* type = types[access->slot];
    llvm::Value*& slot = slots[access->slot];
    if (!slot && access->slot != resume_slot) {
      entry.SetInsertPoint(&kernel.getEntryBlock().front());
      slot = entry.CreateAlloca(type, nullptr, "kept");
    }
    if (!access->saved) {
      instruction.replaceAllUsesWith(slot
                                         ? static_cast<llvm::Value*>(builder.CreateLoad(type, slot))
                                         : call_c(builder, type, "thread->resume"));
    } else if (slot) {
      builder.CreateStore(access->saved, slot);
    } else {
      call_c(builder, builder.getVoidTy(), "thread->resume = $0", access->saved);
    }
    instruction.eraseFromParent();
  }
}

}  // namespace

void make_step_function(llvm::Function& kernel, llvm::ArrayRef<Instruction*> yields) {
  converge_after_rounds(kernel);
  std::vector<Instruction*> cuts = replace_meetings(kernel);
  for (Instruction* before : yields) {
    llvm::IRBuilder<> builder(before);
    call_c(builder, builder.getVoidTy(), "cw_wait(thread, CW_READY, 0, 0, 0)");
    cuts.push_back(mark_cut(builder));
  }
  place_slots(kernel, cut_at_barriers(kernel, cuts));
}

}  // namespace crosswarp::compiler::opencl
