// A loop over the live lanes of a warp, for what the machine cannot do on a vector.
#include "compiler/targets/cpu/lane_loop.hpp"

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

/// In memory a vector of truths is packed, so each gets a byte.
Value* addressable(WarpBuilder& builder, Value* value) {
  llvm::Type* type = value->getType();
  return type->isIntOrIntVectorTy(1) ? builder.CreateZExt(value, type->getWithNewBitWidth(8))
                                     : value;
}

}  // namespace

Values for_each_lane(WarpBuilder& builder, llvm::ArrayRef<Lanes> operands, Value* mask,
                     llvm::function_ref<Values(llvm::ArrayRef<Value*>)> body) {
  llvm::SmallVector<llvm::AllocaInst*> cells;
  llvm::SmallVector<llvm::Type*> types;
  for (const Lanes& operand : operands) {
    Value* vector = is_linear(operand.shape) ? nullptr : builder.vector_of(operand);
    types.push_back(vector ? vector->getType()->getScalarType() : nullptr);
    if (vector) vector = addressable(builder, vector);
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
  for (const auto [operand, cell, type] : llvm::zip_equal(operands, cells, types)) {
    if (!cell) {
      scalars.push_back(linear_lane(builder, operand, lane));
      continue;
    }
    llvm::Type* stored = cell->getAllocatedType()->getScalarType();
    scalars.push_back(builder.CreateTrunc(
        builder.CreateLoad(stored, builder.CreateGEP(stored, cell, lane)), type));
  }
  Values results = body(scalars);
  cells.clear();
  for (Value* result : results) {
    Value* stored = addressable(builder, result);
    llvm::AllocaInst* cell = cells.emplace_back(builder.make_cell(warp_type(stored->getType())));
    llvm::IRBuilder<>(entrance).CreateAlignedStore(
        llvm::Constant::getNullValue(cell->getAllocatedType()), cell, cell_alignment);
    builder.CreateStore(stored, builder.CreateGEP(stored->getType(), cell, lane));
  }
  Value* rest = builder.CreateAnd(waiting, builder.CreateSub(waiting, builder.getInt32(1)));
  waiting->addIncoming(live, entrance->getParent());
  waiting->addIncoming(rest, builder.GetInsertBlock());

  builder.end_rolled_loop(builder.CreateIsNotNull(rest), loop);
  for (auto [result, cell] : llvm::zip_equal(results, cells)) {
    result = builder.CreateTrunc(
        builder.CreateAlignedLoad(cell->getAllocatedType(), cell, cell_alignment),
        warp_type(result->getType()));
  }
  return results;
}

}  // namespace crosswarp::compiler::cpu
