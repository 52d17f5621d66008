// Loads and stores whose lanes each have an address of their own.
//
// AVX2's gathers lose to plain loads on AMD's cores and on Intel's with current microcode, and no
// gather reads a lane's adjacent fields at once. So most are plain accesses, eight lanes a round.
#include "compiler/targets/cpu/scattered_access.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "compiler/targets/cpu/interleave.hpp"
#include "compiler/targets/cpu/lane_loop.hpp"
#include "compiler/targets/cpu/word_gather.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;

constexpr unsigned group_lanes = 8;

Value* field_address(WarpBuilder& builder, const WarpAccess& access, Value* first, unsigned field) {
  return field == 0 ? first : builder.CreateGEP(access.element, first, builder.getInt64(field));
}

/// A vector on the stack. Reading an element from there is cheaper than extracting it.
class Spill {
 public:
  Spill(WarpBuilder& builder, llvm::Type* vector)
      : builder_(builder), cell_(builder.make_cell(vector)) {}
  Spill(WarpBuilder& builder, Value* vector) : Spill(builder, vector->getType()) {
    builder.CreateAlignedStore(vector, cell_, cell_->getAlign());
  }

  Value* read(llvm::Type* type, Value* first) const {
    return builder_.CreateAlignedLoad(type, place(first), llvm::Align(1));
  }
  Value* read(Value* index) const { return read(element(), index); }
  /// A load that is wider than the stores before it would wait for them to retire.
  Value* read_groups() const {
    auto* group = llvm::FixedVectorType::get(element(), group_lanes);
    const bool is_narrow = cell_->getDataLayout().getTypeSizeInBits(group) < builder_.vector_bits();
    Values groups;
    for (unsigned first = 0; first < warp_size; first += group_lanes) {
      groups.push_back(builder_.CreateAlignedLoad(group, place(builder_.getInt64(first)),
                                                  llvm::Align(1), is_narrow));
    }
    return concatenate(builder_, groups);
  }
  void write(Value* part, Value* first) const {
    builder_.CreateAlignedStore(part, place(first), llvm::Align(1));
  }

 private:
  llvm::Type* element() const { return cell_->getAllocatedType()->getScalarType(); }
  Value* place(Value* index) const { return builder_.CreateInBoundsGEP(element(), cell_, index); }

  WarpBuilder& builder_;
  llvm::AllocaInst* cell_;
};

/// Calls `body` with the numbers of a group's lanes, in a loop over the groups.
void for_each_group(WarpBuilder& builder, llvm::function_ref<void(llvm::ArrayRef<Value*>)> body) {
  llvm::BasicBlock* entrance = builder.GetInsertBlock();
  llvm::BasicBlock* loop = builder.make_block("each_group");
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* first = builder.CreatePHI(builder.getInt64Ty(), 2);
  Values lanes;
  for (unsigned lane = 0; lane <= group_lanes; ++lane)
    lanes.push_back(builder.CreateNUWAdd(first, builder.getInt64(lane)));
  Value* next = lanes.pop_back_val();
  body(lanes);
  first->addIncoming(builder.getInt64(0), entrance);
  first->addIncoming(next, loop);
  builder.end_rolled_loop(builder.CreateICmpNE(next, builder.getInt64(warp_size)), loop);
}

Value* gather_as_vector(WarpBuilder& builder, const WarpAccess& access, Value* pointers) {
  llvm::Type* type = warp_type(access.element);
  return builder.CreateMaskedGather(type, pointers, access.element_alignment(), access.mask,
                                    llvm::Constant::getNullValue(type));
}

llvm::Type* lane_type(const WarpAccess& access) {
  return access.fields == 1 ? access.element
                            : llvm::FixedVectorType::get(access.element, access.fields);
}

/// From a value for each lane of a group to a vector for each field.
Values transpose_group(WarpBuilder& builder, const WarpAccess& access,
                       llvm::ArrayRef<Value*> rows) {
  if (access.fields == 1) {
    Value* column = llvm::PoisonValue::get(llvm::FixedVectorType::get(access.element, group_lanes));
    for (const auto [lane, row] : llvm::enumerate(rows))
      column = builder.CreateInsertElement(column, row, lane);
    return {column};
  }
  // Rows that are four lanes apart share a register, so that no shuffle crosses its halves.
  const auto width = static_cast<unsigned>(llvm::PowerOf2Ceil(access.fields));
  constexpr unsigned half = group_lanes / 2;
  Values halves;
  for (unsigned index = 0; index < group_lanes; ++index) {
    halves.push_back(builder.CreateShuffleVector(
        rows[index / 2 + index % 2 * half],
        llvm::createSequentialMask(0, access.fields, width - access.fields)));
  }
  Value* all = concatenate(builder, halves);
  Values columns;
  for (unsigned field = 0; field < access.fields; ++field) {
    llvm::SmallVector<int> picks;
    for (unsigned lane = 0; lane < group_lanes; ++lane)
      picks.push_back(static_cast<int>((lane % half * 2 + lane / half) * width + field));
    columns.push_back(builder.CreateShuffleVector(all, picks));
  }
  return columns;
}

}  // namespace

IndexedAddress::IndexedAddress(Value* pointers) : indices_(pointers) {
  Value* base = pointers;
  Values indices;
  for (const llvm::GEPOperator* step = nullptr;
       base->getType()->isVectorTy() && (step = llvm::dyn_cast<llvm::GEPOperator>(base));
       base = step->getOperand(0)) {
    steps_.insert(steps_.begin(), step);
    for (auto at = llvm::gep_type_begin(step); at != llvm::gep_type_end(step); ++at) {
      if (!at.getOperand()->getType()->isVectorTy()) continue;
      indices.push_back(at.getOperand());
      if (const auto* made = llvm::dyn_cast<llvm::Instruction>(step); made && at.isSequential())
        index_bytes_ = at.getSequentialElementStride(made->getDataLayout());
    }
  }
  if (base->getType()->isVectorTy()) base = llvm::getSplatValue(base);
  if (!base || indices.size() != 1 || index_bytes_ == 0) return;
  base_ = base;
  indices_ = indices[0];
  const auto* extension = llvm::dyn_cast<llvm::CastInst>(indices_);
  if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(indices_) &&
      llvm::is_contained({8U, 16U, 32U}, extension->getSrcTy()->getScalarSizeInBits())) {
    is_signed_ = llvm::isa<llvm::SExtInst>(extension);
    indices_ = extension->getOperand(0);
  }
}

Value* IndexedAddress::at(WarpBuilder& builder, Value* index) const {
  if (!base_) return index;
  Value* address = base_;
  for (const llvm::GEPOperator* step : steps_) {
    Values operands(step->indices());
    for (Value*& operand : operands) {
      if (operand->getType()->isVectorTy())
        operand = builder.CreateIntCast(index, builder.getInt64Ty(), is_signed_);
    }
    address = builder.CreateGEP(step->getSourceElementType(), address, operands);
  }
  return address;
}

bool IndexedAddress::may_be_regular() const {
  return base_ && indices_->getType()->getScalarSizeInBits() >= 32 &&
         !llvm::isa<llvm::LoadInst, llvm::ShuffleVectorInst, llvm::Constant>(indices_);
}

Lanes IndexedAddress::guess_runs(WarpBuilder& builder, unsigned step) const {
  Lanes runs{{.starts = 0, .guarded = true}};
  llvm::SmallVector<int, warp_size> head_lanes;
  llvm::SmallVector<std::int64_t, warp_size> distances;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    head_lanes.push_back(static_cast<int>(lane - lane % group_lanes));
    runs.shape.offsets[lane] = distances.emplace_back(lane % group_lanes * step) * index_bytes_;
    if (lane % group_lanes != 0) continue;
    runs.shape.starts |= 1U << lane;
    runs.heads.push_back(at(builder, builder.CreateExtractElement(indices_, lane)));
  }
  const auto test_all = [&] {
    Value* heads = builder.CreateShuffleVector(indices_, head_lanes);
    Value* fits = builder.CreateICmpEQ(indices_, builder.advance(heads, distances));
    if (step != 0) {
      const auto not_below = is_signed_ ? llvm::CmpInst::ICMP_SGE : llvm::CmpInst::ICMP_UGE;
      fits = builder.CreateAnd(fits, builder.CreateICmp(not_below, indices_, heads));
    }
    return Values{builder.all(fits)};
  };
  // Two lanes are enough to turn away most indices.
  Value* expected = builder.advance(builder.CreateExtractElement(indices_, 0UL), distances[1]);
  Value* begins_well = builder.CreateICmpEQ(builder.CreateExtractElement(indices_, 1), expected);
  runs.intact = builder.branch(builder.CreateFreeze(begins_well), test_all,
                               [&] { return Values{builder.getFalse()}; })[0];
  return runs;
}

Values gather(WarpBuilder& builder, const WarpAccess& access) {
  const IndexedAddress address(builder.vector_of(access.address));
  if (has_word_indices(builder, access, address, false))
    return {gather_words(builder, access, address)};
  // AVX-512's gathers are fast, and what LLVM makes of a full one of narrow elements is too.
  const bool is_narrow = access.element_bytes() < 4 && builder.is_full(access.mask);
  if (access.fields == 1 && (Instructions(builder, access).scatter || is_narrow))
    return {gather_as_vector(builder, access, builder.vector_of(access.address))};
  if (access.fields == 1 && builder.is_full(access.mask) && !access.address.vector) {
    // The lanes are constants apart, as down a column of a tile, and need no indices.
    Value* result = llvm::PoisonValue::get(warp_type(access.element));
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      Value* element = builder.CreateAlignedLoad(
          access.element, builder.lane_of(access.address, lane), access.element_alignment());
      result = builder.CreateInsertElement(result, element, lane);
    }
    return {result};
  }
  Value* indices = address.indices();
  if (!builder.is_full(access.mask)) {
    // The lanes that are masked off read what a live one does.
    Value* live = builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, builder.bits_of(access.mask),
                                                builder.getTrue());
    Value* safe = builder.CreateVectorSplat(warp_size, builder.CreateExtractElement(indices, live));
    indices = builder.CreateSelect(access.mask, indices, safe);
  }
  const Spill index_of(builder, indices);
  llvm::SmallVector<Spill, 4> fields;
  while (fields.size() < access.fields) fields.emplace_back(builder, warp_type(access.element));
  for_each_group(builder, [&](llvm::ArrayRef<Value*> lanes) {
    Values rows;
    for (Value* lane : lanes) {
      rows.push_back(builder.CreateAlignedLoad(
          lane_type(access), address.at(builder, index_of.read(lane)), access.element_alignment()));
    }
    const Values columns = transpose_group(builder, access, rows);
    for (const auto [field, column] : llvm::zip_equal(fields, columns))
      field.write(column, lanes[0]);
  });
  return Values(llvm::map_range(fields, [](const Spill& field) { return field.read_groups(); }));
}

void scatter(WarpBuilder& builder, const WarpAccess& access, llvm::ArrayRef<Value*> vectors) {
  const IndexedAddress address(builder.vector_of(access.address));
  if (!builder.is_full(access.mask)) {
    if (!has_word_indices(builder, access, address, true))
      return scatter_briefly(builder, access, vectors);
    return scatter_words(builder, access, address, vectors[0]);
  }
  const Spill index_of(builder, address.indices());
  const Spill values(builder, interleave(builder, vectors));
  for_each_group(builder, [&](llvm::ArrayRef<Value*> lanes) {
    for (Value* lane : lanes) {
      Value* row =
          values.read(lane_type(access), builder.CreateMul(lane, builder.getInt64(access.fields)));
      builder.CreateAlignedStore(row, address.at(builder, index_of.read(lane)),
                                 access.element_alignment());
    }
  });
}

Values gather_briefly(WarpBuilder& builder, const WarpAccess& access) {
  const auto for_fields = [&](Value* first, auto load) {
    Values results;
    for (unsigned field = 0; field < access.fields; ++field)
      results.push_back(load(field_address(builder, access, first, field)));
    return results;
  };
  if (Instructions(builder, access).gather) {
    return for_fields(builder.vector_of(access.address),
                      [&](Value* pointers) { return gather_as_vector(builder, access, pointers); });
  }
  return for_each_lane(builder, access.address, access.mask, [&](llvm::ArrayRef<Value*> lane) {
    return for_fields(lane[0], [&](Value* pointer) {
      return builder.CreateAlignedLoad(access.element, pointer, access.element_alignment());
    });
  });
}

void scatter_briefly(WarpBuilder& builder, const WarpAccess& access,
                     llvm::ArrayRef<Value*> vectors) {
  if (Instructions(builder, access).scatter) {
    for (const auto [field, vector] : llvm::enumerate(vectors)) {
      builder.CreateMaskedScatter(
          vector, field_address(builder, access, builder.vector_of(access.address), field),
          access.element_alignment(), access.mask);
    }
    return;
  }
  llvm::SmallVector<Lanes, 2> operands{access.address};
  llvm::append_range(operands, llvm::map_range(vectors, Lanes::varying));
  for_each_lane(builder, operands, access.mask, [&](llvm::ArrayRef<Value*> lane) {
    for (unsigned field = 0; field < access.fields; ++field) {
      builder.CreateAlignedStore(lane[1 + field], field_address(builder, access, lane[0], field),
                                 access.element_alignment());
    }
    return Values();
  });
}

}  // namespace crosswarp::compiler::cpu
