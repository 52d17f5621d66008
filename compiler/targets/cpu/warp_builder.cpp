// Builds IR on the values and masks of a whole warp.
#include "compiler/targets/cpu/warp_builder.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/MDBuilder.h>

namespace crosswarp::compiler::cpu {

using llvm::Value;

Values Lanes::parts() const {
  Values result = heads;
  if (vector) result.push_back(vector);
  if (intact) result.push_back(intact);
  return result;
}

Lanes Lanes::from_parts(const LaneShape& shape, llvm::ArrayRef<Value*> parts) {
  if (shape.is_varying()) return varying(parts.front());
  if (!shape.guarded) return {shape, Values(parts)};
  return {shape, Values(parts.drop_back(2)), parts[parts.size() - 2], parts.back()};
}

llvm::SmallVector<llvm::Type*> Lanes::part_types(const LaneShape& shape, llvm::Type* scalar) {
  if (shape.is_varying()) return {warp_type(scalar)};
  llvm::SmallVector<llvm::Type*> types(shape.heads().size(), scalar);
  if (shape.guarded) types.append({warp_type(scalar), llvm::Type::getInt1Ty(scalar->getContext())});
  return types;
}

llvm::Type* warp_type(llvm::Type* scalar) {
  if (!scalar->isStructTy()) return llvm::FixedVectorType::get(scalar, warp_size);
  return llvm::StructType::get(scalar->getContext(),
                               llvm::to_vector(llvm::map_range(scalar->subtypes(), warp_type)));
}

Value* WarpBuilder::advance(Value* base, llvm::ArrayRef<std::int64_t> distances) {
  if (llvm::all_of(distances, [](std::int64_t distance) { return distance == 0; })) return base;
  llvm::Type* type = base->getType()->getScalarType();
  llvm::SmallVector<llvm::Constant*, warp_size> amounts;
  for (const std::int64_t distance : distances) {
    amounts.push_back(
        llvm::ConstantInt::getSigned(type->isPointerTy() ? getInt64Ty() : type, distance));
  }
  Value* amount = amounts.size() == 1 ? amounts.front() : llvm::ConstantVector::get(amounts);
  return type->isPointerTy() ? CreatePtrAdd(base, amount) : CreateAdd(base, amount);
}

Value* WarpBuilder::lane_of(const Lanes& value, unsigned lane) {
  if (value.shape.is_varying()) return CreateExtractElement(value.vector, lane);
  return advance(value.heads[value.shape.run_of(lane)], value.shape.distance(lane));
}

Value* WarpBuilder::vector_of(const Lanes& value) {
  if (value.vector) return value.vector;
  Value* result = nullptr;
  for (const auto [run, head] : llvm::enumerate(value.shape.heads())) {
    Value* splat = CreateVectorSplat(warp_size, value.heads[run]);
    llvm::SmallVector<int, warp_size> picks;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      picks.push_back(static_cast<int>(lane < head ? lane : warp_size + lane));
    result = result ? CreateShuffleVector(result, splat, picks) : splat;
  }
  llvm::SmallVector<std::int64_t, warp_size> distances;
  for (unsigned lane = 0; lane < warp_size; ++lane) distances.push_back(value.shape.distance(lane));
  return advance(result, distances);
}

Lanes WarpBuilder::reshape(const Lanes& value, const LaneShape& shape) {
  if (shape.is_varying()) return Lanes::varying(vector_of(value));
  Lanes result{shape};
  for (const unsigned head : shape.heads()) result.heads.push_back(lane_of(value, head));
  if (shape.guarded) {
    result.vector = vector_of(value);
    result.intact = value.intact ? value.intact : getTrue();
  }
  return result;
}

Value* WarpBuilder::restrict_mask(Value* mask, Value* condition) {
  if (is_full(mask)) return condition;
  // A select, since the condition may be poison in a lane that is masked off.
  return CreateLogicalAnd(mask, condition);
}

llvm::BasicBlock* WarpBuilder::make_block(const llvm::Twine& name) {
  return llvm::BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
}

llvm::AllocaInst* WarpBuilder::make_cell(llvm::Type* type) {
  llvm::BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  llvm::AllocaInst* cell = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  cell->setAlignment(std::min(cell->getAlign(), llvm::Align(64)));
  return cell;
}

Values WarpBuilder::branch(Value* condition, llvm::function_ref<Values()> then,
                           llvm::function_ref<Values()> otherwise, bool is_likely) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition))
    return known->isOne() ? then() : otherwise();
  llvm::BasicBlock* yes = make_block("then");
  llvm::BasicBlock* no = make_block("else");
  CreateCondBr(condition, yes, no,
               is_likely ? llvm::MDBuilder(getContext()).createLikelyBranchWeights() : nullptr);
  SetInsertPoint(yes);
  const Values first = then();
  yes = GetInsertBlock();
  SetInsertPoint(no);
  const Values second = otherwise();
  no = GetInsertBlock();

  SetInsertPoint(make_block("done"));
  llvm::BranchInst::Create(GetInsertBlock(), yes);
  llvm::BranchInst::Create(GetInsertBlock(), no);
  Values merged;
  for (const auto [a, b] : llvm::zip_equal(first, second)) {
    llvm::PHINode* phi = CreatePHI(a->getType(), 2);
    phi->addIncoming(a, yes);
    phi->addIncoming(b, no);
    merged.push_back(phi);
  }
  return merged;
}

void WarpBuilder::when(Value* condition, llvm::function_ref<void()> then) {
  branch(condition, [&] { return then(), Values(); }, [] { return Values(); });
}

void WarpBuilder::end_rolled_loop(Value* repeats, llvm::BasicBlock* top) {
  llvm::BasicBlock* after = make_block("loop_end");
  llvm::MDNode* keep_rolled = llvm::makePostTransformationMetadata(
      getContext(), nullptr, {},
      {llvm::MDNode::get(getContext(),
                         llvm::MDString::get(getContext(), "llvm.loop.unroll.disable"))});
  CreateCondBr(repeats, top, after)->setMetadata(llvm::LLVMContext::MD_loop, keep_rolled);
  SetInsertPoint(after);
}

}  // namespace crosswarp::compiler::cpu
