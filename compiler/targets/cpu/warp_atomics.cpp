// Atomic operations of a whole warp.
#include "compiler/targets/cpu/warp_atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/targets/cpu/lane_loop.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::AtomicRMWInst;
using llvm::Value;

/// One lane's operation. A block stays on one worker, so its own memory needs no lock.
Value* apply(WarpBuilder& builder, const llvm::Instruction& atomic, llvm::ArrayRef<Value*> operands,
             bool is_private) {
  const auto* update = llvm::dyn_cast<AtomicRMWInst>(&atomic);
  if (is_private) {
    Value* old = builder.CreateLoad(operands[1]->getType(), operands[0]);
    builder.CreateStore(
        update ? llvm::buildAtomicRMWValue(update->getOperation(), builder, old, operands[1])
               : builder.CreateSelect(builder.CreateICmpEQ(old, operands[1]), operands[2], old),
        operands[0]);
    return old;
  }
  llvm::Instruction* copy = builder.Insert(atomic.clone());
  for (const auto [index, operand] : llvm::enumerate(operands)) copy->setOperand(index, operand);
  if (update) return copy;
  llvm::cast<llvm::AtomicCmpXchgInst>(copy)->setWeak(false);
  return builder.CreateExtractValue(copy, 0);
}

Value* apply_each(WarpBuilder& builder, const llvm::Instruction& atomic,
                  llvm::ArrayRef<Lanes> operands, Value* mask, bool is_private) {
  return for_each_lane(builder, operands, mask, [&](llvm::ArrayRef<Value*> scalars) {
    return Values{apply(builder, atomic, scalars, is_private)};
  })[0];
}

/// The one operand that has the effect of all live lanes' operands; null if there is none.
Value* combine_operands(WarpBuilder& builder, const AtomicRMWInst& update, const Lanes& operand,
                        Value* mask) {
  llvm::Type* type = update.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const auto reduce = [&](llvm::Intrinsic::ID reduction, const llvm::APInt& neutral) {
    Value* live = builder.CreateSelect(mask, builder.vector_of(operand),
                                       llvm::ConstantInt::get(warp_type(type), neutral));
    return builder.CreateUnaryIntrinsic(reduction, live);
  };
  namespace id = llvm::Intrinsic;
  switch (update.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return reduce(id::vector_reduce_add, llvm::APInt::getZero(bits));
    case AtomicRMWInst::Or: return reduce(id::vector_reduce_or, llvm::APInt::getZero(bits));
    case AtomicRMWInst::Xor: return reduce(id::vector_reduce_xor, llvm::APInt::getZero(bits));
    case AtomicRMWInst::And: return reduce(id::vector_reduce_and, llvm::APInt::getAllOnes(bits));
    case AtomicRMWInst::UMax: return reduce(id::vector_reduce_umax, llvm::APInt::getZero(bits));
    case AtomicRMWInst::UMin: return reduce(id::vector_reduce_umin, llvm::APInt::getAllOnes(bits));
    case AtomicRMWInst::Max:
      return reduce(id::vector_reduce_smax, llvm::APInt::getSignedMinValue(bits));
    case AtomicRMWInst::Min:
      return reduce(id::vector_reduce_smin, llvm::APInt::getSignedMaxValue(bits));
    case AtomicRMWInst::FAdd: {
      // The order of atomic sums is open, but values handed back would have to fit one.
      if (!update.use_empty()) return nullptr;
      Value* live = builder.CreateSelect(mask, builder.vector_of(operand),
                                         llvm::ConstantFP::getNegativeZero(warp_type(type)));
      llvm::CallInst* sum = builder.CreateFAddReduce(llvm::ConstantFP::getNegativeZero(type), live);
      sum->setHasAllowReassoc(true);
      return sum;
    }
    default: return nullptr;
  }
}

}  // namespace

Value* emit_atomic(WarpBuilder& builder, const llvm::Instruction& atomic,
                   llvm::ArrayRef<Lanes> operands, Value* mask) {
  const bool is_private = atomic.getOperand(0)->getType()->getPointerAddressSpace() == shared_space;
  const auto* update = llvm::dyn_cast<AtomicRMWInst>(&atomic);
  if (!update) {
    Value* seen = apply_each(builder, atomic, operands, mask, is_private);
    Value* result =
        builder.CreateInsertValue(llvm::PoisonValue::get(warp_type(atomic.getType())), seen, 0);
    return builder.CreateInsertValue(result,
                                     builder.CreateICmpEQ(seen, builder.vector_of(operands[1])), 1);
  }

  Value* combined = operands[0].shape.is_uniform()
                        ? combine_operands(builder, *update, operands[1], mask)
                        : nullptr;
  if (!combined) return apply_each(builder, atomic, operands, mask, is_private);
  Value* old = apply(builder, atomic, {operands[0].heads[0], combined}, is_private);
  if (atomic.use_empty()) return llvm::PoisonValue::get(warp_type(atomic.getType()));
  // The lanes learn what they would have seen by going through it again, on a copy.
  Value* copy = builder.make_cell(old->getType());
  builder.CreateStore(old, copy);
  return apply_each(builder, atomic, {Lanes::uniform(copy), operands[1]}, mask, true);
}

}  // namespace crosswarp::compiler::cpu
