// Puts the fields of each lane next to each other, as memory has them.
#include "compiler/targets/cpu/interleave.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;
using Fields = llvm::ArrayRef<Value*>;

constexpr unsigned most_woven_operations = 64;

bool are_splats(Fields fields) {
  return llvm::all_of(fields, [](const Value* field) { return llvm::getSplatValue(field); });
}

/// The one vector that all fields are picked from, if there is one.
Value* common_source(Fields fields) {
  const auto source_of = [](Value* field) -> Value* {
    auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(field);
    return shuffle && llvm::isa<llvm::PoisonValue>(shuffle->getOperand(1)) ? shuffle->getOperand(0)
                                                                           : nullptr;
  };
  return llvm::all_equal(llvm::map_range(fields, source_of)) ? source_of(fields[0]) : nullptr;
}

/// How many operands the fields have, if all come from one kind of element-wise operation.
unsigned common_arity(Fields fields) {
  const auto* first = llvm::dyn_cast<llvm::Instruction>(fields[0]);
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(fields[0]);
  const auto is_alike = [&](const Value* field) {
    const auto* other = llvm::dyn_cast<llvm::Instruction>(field);
    return other && other->isSameOperationAs(first) &&
           (!call ||
            llvm::cast<llvm::CallInst>(other)->getCalledOperand() == call->getCalledOperand());
  };
  if (!first || !llvm::all_of(fields, is_alike)) return 0;
  if (first->isBinaryOp() || first->isUnaryOp()) return first->getNumOperands();
  const auto is_like_result = [&](const Value* value) {
    return value->getType() == call->getType();
  };
  return call && llvm::isTriviallyVectorizable(call->getIntrinsicID()) &&
                 llvm::all_of(call->args(), is_like_result)
             ? call->arg_size()
             : 0;
}

Values operands_at(Fields fields, unsigned index) {
  Values operands;
  for (Value* field : fields) operands.push_back(llvm::cast<llvm::User>(field)->getOperand(index));
  return operands;
}

bool can_weave(Fields fields, unsigned& allowance) {
  if (are_splats(fields) || common_source(fields)) return true;
  const unsigned arity = common_arity(fields);
  if (arity == 0 || allowance == 0) return false;
  --allowance;
  return llvm::all_of(llvm::seq(arity), [&](unsigned index) {
    return can_weave(operands_at(fields, index), allowance);
  });
}

Value* shuffle_together(WarpBuilder& builder, Fields fields) {
  return builder.CreateShuffleVector(concatenate(builder, fields),
                                     llvm::createInterleaveMask(warp_size, fields.size()));
}

/// Repeats the fields' arithmetic on interleaved operands.
Value* weave(WarpBuilder& builder, Fields fields) {
  if (Value* source = common_source(fields)) {
    llvm::SmallVector<int> picks;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      for (Value* field : fields)
        picks.push_back(llvm::cast<llvm::ShuffleVectorInst>(field)->getMaskValue(lane));
    }
    return builder.CreateShuffleVector(source, picks);
  }
  if (are_splats(fields)) return shuffle_together(builder, fields);

  Values operands;
  for (const unsigned index : llvm::seq(common_arity(fields)))
    operands.push_back(weave(builder, operands_at(fields, index)));
  auto* first = llvm::cast<llvm::Instruction>(fields[0]);
  Value* result = nullptr;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(first)) {
    result = builder.CreateIntrinsic(operands[0]->getType(), call->getIntrinsicID(), operands);
  } else {
    result = builder.CreateNAryOp(first->getOpcode(), operands);
  }
  if (auto* made = llvm::dyn_cast<llvm::Instruction>(result)) {
    made->copyIRFlags(first);
    for (const Value* field : fields) made->andIRFlags(field);
  }
  return result;
}

}  // namespace

Value* concatenate(WarpBuilder& builder, llvm::ArrayRef<Value*> vectors) {
  Values level(vectors);
  level.resize(llvm::PowerOf2Ceil(level.size()), llvm::PoisonValue::get(level[0]->getType()));
  while (level.size() > 1) {
    llvm::SmallVector<int> both(
        2UL * llvm::cast<llvm::FixedVectorType>(level[0]->getType())->getNumElements());
    std::iota(both.begin(), both.end(), 0);
    for (std::size_t pair = 0; pair < level.size() / 2; ++pair) {
      level[pair] = builder.CreateShuffleVector(level[2 * pair], level[2 * pair + 1], both);
    }
    level.resize(level.size() / 2);
  }
  return level[0];
}

Value* interleave(WarpBuilder& builder, llvm::ArrayRef<Value*> fields) {
  if (fields.size() == 1) return fields[0];
  unsigned allowance = most_woven_operations;
  return can_weave(fields, allowance) ? weave(builder, fields) : shuffle_together(builder, fields);
}

}  // namespace crosswarp::compiler::cpu
