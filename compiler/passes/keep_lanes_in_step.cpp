// Supports the last-warp idiom, which dates from GPUs whose warps never came apart.
#include "compiler/passes/keep_lanes_in_step.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/marks.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

bool is_volatile_shared(const llvm::Instruction& instruction) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  if (!address || !instruction.isVolatile()) return false;
  const unsigned space = address->getType()->getPointerAddressSpace();
  return space == shared_space ||
         (space == generic_space &&
          !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address)));
}

/// For the checker, an access happens at its mark.
llvm::Instruction* start_of(llvm::Instruction& access) {
  llvm::Instruction* mark = mark_of(*llvm::getLoadStorePointerOperand(&access));
  return mark ? mark : &access;
}

bool orders_lanes(const llvm::Instruction& instruction) {
  return is_barrier(instruction) || primitive_of(instruction) == Primitive::warp_sync;
}

/// The volatile shared accesses that can follow `access` with no synchronisation between.
std::vector<llvm::Instruction*> accesses_after(llvm::Instruction& access) {
  std::vector<llvm::Instruction*> found;
  llvm::SmallVector<llvm::Instruction*> pending{access.getNextNode()};
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> seen;
  while (!pending.empty()) {
    for (llvm::Instruction* at = pending.pop_back_val(); at && !orders_lanes(*at);
         at = at->getNextNode()) {
      if (is_volatile_shared(*at)) {
        found.push_back(at);
        // Whatever follows a store is kept apart from that store in its turn.
        if (llvm::isa<llvm::StoreInst>(at)) break;
      }
      if (!at->isTerminator()) continue;
      for (llvm::BasicBlock* next : llvm::successors(at)) {
        if (seen.insert(next).second) pending.push_back(&next->front());
      }
    }
  }
  return found;
}

}  // namespace

void keep_lanes_in_step(llvm::Function& kernel) {
  llvm::SmallPtrSet<llvm::Instruction*, 16> before;
  for (llvm::Instruction& access : llvm::instructions(kernel)) {
    if (!is_volatile_shared(access)) continue;
    const bool stores = llvm::isa<llvm::StoreInst>(access);
    llvm::SmallPtrSet<llvm::BasicBlock*, 8> served;
    for (llvm::Instruction* later : accesses_after(access)) {
      if (!stores && !llvm::isa<llvm::StoreInst>(later)) continue;
      if (!served.insert(later->getParent()).second) continue;
      before.insert(start_of(*later));
      // The lanes that store may be others than those that go on to the later access.
      if (stores && later->getParent() != access.getParent()) before.insert(access.getNextNode());
    }
  }
  for (llvm::Instruction& place : llvm::instructions(kernel)) {
    if (!before.contains(&place)) continue;
    llvm::IRBuilder<> builder(&place);
    call_primitive(builder, Primitive::warp_sync, call_primitive(builder, Primitive::active_mask));
  }
}

}  // namespace crosswarp::compiler
