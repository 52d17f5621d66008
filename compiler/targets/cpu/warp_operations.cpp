// Shuffles and votes, which are plain vector operations when a warp is a vector.
#include "compiler/targets/cpu/warp_operations.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;

Values split(WarpBuilder& builder, Value* vector, unsigned width) {
  Values pieces;
  for (unsigned first = 0; first < warp_size; first += width) {
    pieces.push_back(
        builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, width, 0)));
  }
  return pieces;
}

/// LLVM has no shuffle by a variable, so this names the machine's.
Value* permute(WarpBuilder& builder, Value* values, Value* sources) {
  if (builder.vector_bits() < 256) {
    Value* cell = builder.make_cell(values->getType());
    builder.CreateAlignedStore(values, cell, llvm::Align(16));
    Value* addresses =
        builder.CreateGEP(builder.getInt32Ty(), cell, builder.CreateAnd(sources, warp_size - 1));
    return builder.CreateMaskedGather(values->getType(), addresses, llvm::Align(4));
  }
  const unsigned width = builder.vector_bits() / 32;
  const Values tables = split(builder, values, width);
  Values results;
  for (Value* picks : split(builder, sources, width)) {
    if (width == 16) {
      results.push_back(builder.CreateIntrinsic(llvm::Intrinsic::x86_avx512_vpermi2var_d_512, {},
                                                {tables[0], picks, tables[1]}));
      continue;
    }
    const auto look_up = [&](unsigned table) {
      return builder.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {}, {tables[table], picks});
    };
    Value* odd = builder.CreateIsNotNull(builder.CreateAnd(picks, 8));
    Value* low = builder.CreateSelect(odd, look_up(1), look_up(0));
    Value* high = builder.CreateSelect(odd, look_up(3), look_up(2));
    results.push_back(
        builder.CreateSelect(builder.CreateIsNotNull(builder.CreateAnd(picks, 16)), high, low));
  }
  return llvm::concatenateVectors(builder, results);
}

Lanes shuffle(WarpBuilder& builder, const Lanes& value, const Lanes& source) {
  if (value.shape.is_uniform()) return Lanes::uniform(value.heads[0]);
  // A live lane may read one that is masked off, and drop what it gets.
  Value* values = builder.CreateFreeze(builder.vector_of(value));
  if (source.shape.is_uniform()) {
    return Lanes::uniform(
        builder.CreateExtractElement(values, builder.CreateAnd(source.heads[0], warp_size - 1)));
  }
  if (!source.shape.is_constant(32))
    return Lanes::varying(permute(builder, values, builder.vector_of(source)));
  llvm::SmallVector<int, warp_size> picks;
  for (const std::uint64_t lane : source.shape.offsets)
    picks.push_back(static_cast<int>(lane % warp_size));
  return Lanes::varying(builder.CreateShuffleVector(values, picks));
}

Lanes ballot(WarpBuilder& builder, const Lanes& members, const Lanes& predicate, Value* mask) {
  Value* agrees = builder.CreateFreeze(builder.CreateIsNotNull(builder.vector_of(predicate)));
  Value* votes = builder.bits_of(builder.restrict_mask(mask, agrees));
  if (members.shape.is_uniform()) return Lanes::uniform(builder.CreateAnd(votes, members.heads[0]));
  return Lanes::varying(
      builder.CreateAnd(builder.CreateVectorSplat(warp_size, votes), builder.vector_of(members)));
}

}  // namespace

Lanes emit_warp_operation(WarpBuilder& builder, Primitive primitive, llvm::ArrayRef<Lanes> operands,
                          Value* mask) {
  if (primitive == Primitive::shuffle) return shuffle(builder, operands[1], operands[2]);
  if (primitive == Primitive::ballot) return ballot(builder, operands[0], operands[1], mask);
  return Lanes::uniform(builder.bits_of(mask));
}

}  // namespace crosswarp::compiler::cpu
