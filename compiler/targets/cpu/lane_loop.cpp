// A loop over the live lanes of a warp, for what the machine cannot do on a vector.
#include "compiler/targets/cpu/lane_loop.hpp"

#include <llvm/Analysis/LoopInfo.h>

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;

constexpr llvm::Align cell_alignment = llvm::Align::Constant<16>();

/// Whether lane l holds the first lane's value plus l times a constant.
bool is_linear(const LaneShape& shape) {
  if (shape.guarded || shape.starts != 1) return false;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (shape.distance(lane) != lane * shape.distance(1)) return false;
  }
  return true;
}

Value* linear_lane(WarpBuilder& builder, const Lanes& operand, Value* lane) {
  Value* first = operand.heads[0];
  if (operand.shape.is_uniform()) return first;
  const bool is_pointer = first->getType()->isPointerTy();
  llvm::Type* type = is_pointer ? builder.getInt64Ty() : first->getType();
  Value* distance =
      builder.CreateMul(builder.CreateZExtOrTrunc(lane, type),
                        llvm::ConstantInt::getSigned(type, operand.shape.distance(1)));
  return is_pointer ? builder.CreatePtrAdd(first, distance) : builder.CreateAdd(first, distance);
}

}  // namespace

Value* for_each_lane(WarpBuilder& builder, llvm::ArrayRef<Lanes> operands, Value* mask,
                     llvm::function_ref<Value*(llvm::ArrayRef<Value*>)> body) {
  llvm::SmallVector<llvm::AllocaInst*> cells;
  for (const Lanes& operand : operands) {
    Value* vector = is_linear(operand.shape) ? nullptr : builder.vector_of(operand);
    cells.push_back(vector ? builder.make_cell(vector->getType()) : nullptr);
    if (vector) builder.CreateAlignedStore(vector, cells.back(), cell_alignment);
  }
  Value* live = builder.bits_of(mask);

  llvm::BasicBlock* loop = builder.make_block("each_lane");
  llvm::Instruction* entrance = builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* waiting = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value* lane = builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, waiting, builder.getTrue());
  Values scalars;
  for (const auto [operand, cell] : llvm::zip_equal(operands, cells)) {
    llvm::Type* scalar = cell ? cell->getAllocatedType()->getScalarType() : nullptr;
    scalars.push_back(cell ? builder.CreateLoad(scalar, builder.CreateGEP(scalar, cell, lane))
                           : linear_lane(builder, operand, lane));
  }
  llvm::AllocaInst* results = nullptr;
  if (Value* result = body(scalars)) {
    results = builder.make_cell(warp_type(result->getType()));
    llvm::IRBuilder<>(entrance).CreateAlignedStore(
        llvm::Constant::getNullValue(results->getAllocatedType()), results, cell_alignment);
    builder.CreateStore(result, builder.CreateGEP(result->getType(), results, lane));
  }
  Value* rest = builder.CreateAnd(waiting, builder.CreateSub(waiting, builder.getInt32(1)));
  waiting->addIncoming(live, entrance->getParent());
  waiting->addIncoming(rest, loop);

  llvm::BasicBlock* after = builder.make_block("lanes_done");
  llvm::MDNode* keep_rolled = llvm::makePostTransformationMetadata(
      builder.getContext(), nullptr, {},
      {llvm::MDNode::get(builder.getContext(),
                         llvm::MDString::get(builder.getContext(), "llvm.loop.unroll.disable"))});
  builder.CreateCondBr(builder.CreateIsNotNull(rest), loop, after)
      ->setMetadata(llvm::LLVMContext::MD_loop, keep_rolled);
  builder.SetInsertPoint(after);
  if (!results) return nullptr;
  return builder.CreateAlignedLoad(results->getAllocatedType(), results, cell_alignment);
}

}  // namespace crosswarp::compiler::cpu
