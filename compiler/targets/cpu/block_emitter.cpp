// Widens the straight-line part of a basic block.
#include "compiler/targets/cpu/block_emitter.hpp"

#include <llvm/IR/Module.h>

#include "compiler/passes/cut_at_barriers.hpp"
#include "compiler/targets/cpu/warp_arithmetic.hpp"
#include "compiler/targets/cpu/warp_atomics.hpp"
#include "compiler/targets/cpu/warp_memory.hpp"
#include "compiler/targets/cpu/warp_operations.hpp"

namespace crosswarp::compiler::cpu {

using llvm::Instruction;
using llvm::Value;

BlockEmitter::BlockEmitter(WarpBuilder& builder, const ShapeAnalysis& shapes, llvm::Function& step,
                           llvm::ArrayRef<llvm::Type*> slots)
    : builder_(builder), shapes_(shapes), stop_(builder.make_cell(builder.getInt64Ty())) {
  builder.CreateStore(builder.getInt64(0), stop_);
  for (llvm::Argument& parameter : step.args()) {
    define(parameter, Lanes::uniform(builder.parameter(parameter.getArgNo())));
  }
  llvm::Argument& lane = *step.getArg(step_lane);
  define(lane, {shapes.shape_of(lane), {builder.getInt32(0)}});

  const llvm::DataLayout& layout = step.getDataLayout();
  for (const auto [slot, scalar] : llvm::enumerate(slots)) {
    auto& parts = slots_.emplace_back();
    if (slot == resume_slot && shapes.keeps_step()) continue;
    for (llvm::Type* type : Lanes::part_types(shapes.shape_of_slot(slot), scalar)) {
      const llvm::Align alignment = std::min(cache_line, layout.getPrefTypeAlign(type));
      parts.push_back(
          {type, context_.reserve(layout.getTypeStoreSize(type), alignment), alignment});
    }
  }
}

Lanes BlockEmitter::lanes_of(Value& value) const {
  if (llvm::isa<llvm::Constant>(value)) return {shapes_.shape_of(value), {&value}};
  return values_.at(&value);
}

void BlockEmitter::emit(llvm::BasicBlock& block, Value* mask) {
  const std::vector<AccessGroup> groups = find_access_groups(block);
  llvm::DenseMap<const Instruction*, const AccessGroup*> group_of;
  for (const AccessGroup& group : groups) {
    const LaneShape address = shapes_.shape_of(*llvm::getLoadStorePointerOperand(group.place));
    const auto size = static_cast<std::int64_t>(
        block.getDataLayout().getTypeAllocSize(llvm::getLoadStoreType(group.place)));
    // Only lanes that are at least a group apart gain by it.
    if (!address.is_varying() && address.distance(1) < size * std::ssize(group.members)) continue;
    if (!shapes_.shape_of(*group.place).is_varying() && !group.place->getType()->isVoidTy())
      continue;
    for (const Instruction* member : group.members) group_of[member] = &group;
  }
  for (Instruction& instruction :
       llvm::make_range(block.getFirstNonPHIIt(), std::prev(block.end()))) {
    const AccessGroup* group = group_of.lookup(&instruction);
    if (!group) emit_instruction(instruction, mask);
    if (group && group->place == &instruction) emit_accesses(*group, mask);
  }
}

void BlockEmitter::emit_accesses(const AccessGroup& group, Value* mask) {
  // The first member's address may not have been computed yet, so go back from this one's.
  llvm::Type* element = llvm::getLoadStoreType(group.place);
  const std::int64_t back =
      (group.members.begin() - llvm::find(group.members, group.place)) *
      static_cast<std::int64_t>(group.place->getDataLayout().getTypeAllocSize(element));
  Lanes address = lanes_of(*llvm::getLoadStorePointerOperand(group.place));
  for (Value*& head : address.heads) head = builder_.advance(head, back);
  if (address.vector) address.vector = builder_.advance(address.vector, back);

  const WarpAccess access{address,
                          element,
                          static_cast<unsigned>(group.members.size()),
                          llvm::getLoadStoreAlignment(group.members.front()),
                          mask,
                          group.place->hasMetadata(llvm::LLVMContext::MD_nontemporal)};
  if (llvm::isa<llvm::LoadInst>(group.place)) {
    const Values vectors = load_vectors(builder_, access);
    for (const auto [load, vector] : llvm::zip_equal(group.members, vectors))
      define(*load, Lanes::varying(vector));
    return;
  }
  Values vectors;
  for (Instruction* store : group.members)
    vectors.push_back(builder_.vector_of(lanes_of(*store->getOperand(0))));
  store_vectors(builder_, access, vectors);
}

void BlockEmitter::emit_instruction(Instruction& instruction, Value* mask) {
  if (const std::optional<SlotAccess> access = slot_access_of(instruction)) {
    return access->saved ? save(access->slot, lanes_of(*access->saved), mask)
                         : define(instruction, restore(access->slot));
  }
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::SmallVector<Lanes, 3> operands;
  for (Value* operand : call ? call->args() : instruction.operands())
    operands.push_back(lanes_of(*operand));
  const LaneShape shape = shapes_.shape_of(instruction);

  if (const std::optional<Primitive> primitive = primitive_of(instruction)) {
    // Lanes are always in step, so a warp_sync is nothing.
    if (!instruction.getType()->isVoidTy())
      define(instruction, emit_warp_operation(builder_, *primitive, operands, mask));
  } else if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    if (shape.is_varying()) return emit_accesses({{&instruction}, &instruction}, mask);
    define(instruction, load_by_runs(builder_, *load, operands[0], shape, mask));
  } else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    if (!operands[1].shape.is_uniform()) return emit_accesses({{&instruction}, &instruction}, mask);
    store_uniform(builder_, *store, operands[1], operands[0], mask);
  } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    define(instruction, Lanes::varying(emit_atomic(builder_, instruction, operands, mask)));
  } else if (call && call->getIntrinsicID() == llvm::Intrinsic::prefetch) {
    prefetch_runs(builder_, *call, operands[0]);
  } else if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    builder_.CreateFence(fence->getOrdering(), fence->getSyncScopeID());
  } else {
    define(instruction, emit_arithmetic(builder_, instruction, operands, shape,
                                        shapes_.needs_check(instruction)));
  }
}

Value* BlockEmitter::address_of(const Part& part) {
  Value* context = builder_.parameter(step_context);
  return builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), context, part.offset);
}

Lanes BlockEmitter::restore(unsigned slot) {
  Values values;
  for (const Part& part : slots_[slot])
    values.push_back(builder_.CreateAlignedLoad(part.type, address_of(part), part.alignment));
  if (slot == resume_slot) {
    // Lanes that may stop at different cuts keep their own pieces, and the warp has only 0 and 1.
    Value* piece = builder_.parameter(step_parameter_count);
    if (shapes_.keeps_step()) return Lanes::uniform(piece);
    values[0] =
        builder_.CreateSelect(builder_.CreateIsNull(piece),
                              llvm::Constant::getNullValue(values[0]->getType()), values[0]);
  }
  return Lanes::from_parts(shapes_.shape_of_slot(slot), values);
}

void BlockEmitter::save(unsigned slot, const Lanes& value, Value* mask) {
  if (slot == resume_slot) {
    llvm::Type* wide = builder_.getInt64Ty();
    Value* piece = shapes_.keeps_step() ? value.heads[0] : builder_.getInt32(1);
    builder_.CreateStore(builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(piece, wide), 32),
                                           builder_.CreateZExt(builder_.bits_of(mask), wide)),
                         stop_);
    if (shapes_.keeps_step()) return;
  }
  Values values = builder_.reshape(value, shapes_.shape_of_slot(slot)).parts();
  if (!shapes_.keeps_step()) {
    // The other lanes have their own use for the slot.
    values[0] = builder_.CreateSelect(mask, values[0], restore(slot).vector);
  }
  for (const auto [part, stored] : llvm::zip_equal(slots_[slot], values)) {
    // Masks share their bytes between lanes, and one lane's poison would spread to all.
    Value* defined =
        stored->getType()->isIntOrIntVectorTy(1) ? builder_.CreateFreeze(stored) : stored;
    builder_.CreateAlignedStore(defined, address_of(part), part.alignment);
  }
}

}  // namespace crosswarp::compiler::cpu
