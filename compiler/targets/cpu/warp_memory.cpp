// Loads and stores of a whole warp.
#include "compiler/targets/cpu/warp_memory.hpp"

#include <llvm/IR/Module.h>

#include <numeric>
#include <vector>

#include "compiler/targets/cpu/lane_loop.hpp"
#include "compiler/targets/cpu/schedule.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;
using Picks = llvm::SmallVector<int, warp_size>;

constexpr unsigned most_segments = 8;
/// The longest stride, in elements, at which a wide access and shuffles still beat a gather.
constexpr std::int64_t longest_stride = 4;

/// Neighbouring lanes whose addresses lie in one short stretch of memory.
struct Segment {
  unsigned first_lane;
  Picks places;  ///< Of each lane, in elements from the start of the stretch.
  unsigned length = 0;

  /// The lane at the start of the stretch.
  unsigned lowest_lane() const { return first_lane + (llvm::find(places, 0) - places.begin()); }
};

llvm::Align element_alignment(const WarpAccess& access) {
  return llvm::commonAlignment(
      access.alignment,
      access.element->isPointerTy() ? 8 : (access.element->getScalarSizeInBits() + 7) / 8);
}

/// Nothing if the lanes are too scattered.
std::vector<Segment> find_segments(const WarpBuilder& builder, const WarpAccess& access) {
  const LaneShape& shape = access.address.shape;
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto size = static_cast<std::int64_t>(layout.getTypeAllocSize(access.element));
  const bool is_packed =
      layout.getTypeSizeInBits(access.element) == layout.getTypeAllocSizeInBits(access.element);
  if (shape.is_varying() || !is_packed) return {};

  const std::int64_t reach = std::max<std::int64_t>(longest_stride, access.fields) * size;
  std::vector<Segment> segments;
  std::int64_t low = 0;
  std::int64_t high = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::int64_t at = shape.distance(lane);
    const bool joins = shape.head_of(lane) != lane && at >= low - reach && at <= high + reach &&
                       (at - low) % size == 0;
    if (!joins) {
      segments.push_back({lane});
      low = high = at;
    }
    low = std::min(low, at);
    high = std::max(high, at);
    segments.back().places.push_back(
        static_cast<int>((at - shape.distance(segments.back().first_lane)) / size));
  }
  if (segments.size() > most_segments) return {};
  for (Segment& segment : segments) {
    const int lowest = *llvm::min_element(segment.places);
    for (int& place : segment.places) place -= lowest;
    segment.length = *llvm::max_element(segment.places) + access.fields;
  }
  return segments;
}

/// Which elements of the stretch a live lane touches.
Value* element_mask(WarpBuilder& builder, const WarpAccess& access, const Segment& segment) {
  // Lanes that share an element go into different layers.
  std::vector<Picks> layers;
  std::vector<unsigned> depth(segment.length);
  for (const auto [index, place] : llvm::enumerate(segment.places)) {
    for (unsigned element = place; element < place + access.fields; ++element) {
      if (depth[element] == layers.size()) layers.emplace_back(segment.length, warp_size);
      layers[depth[element]++][element] = static_cast<int>(segment.first_lane + index);
    }
  }
  Value* result = nullptr;
  for (const Picks& layer : layers) {
    Value* touched = builder.CreateShuffleVector(access.mask, builder.empty_mask(), layer);
    result = result ? builder.CreateOr(result, touched) : touched;
  }
  return result;
}

/// Between two live lanes memory is mapped, and the arena has a margin.
bool is_mapped(WarpBuilder& builder, const WarpAccess& access,
               const std::vector<Segment>& segments) {
  const bool in_arena =
      access.address.heads[0]->getType()->getPointerAddressSpace() == shared_space;
  return builder.is_full(access.mask) || (in_arena && segments.size() == 1);
}

Values load_segments(WarpBuilder& builder, const WarpAccess& access,
                     const std::vector<Segment>& segments) {
  const bool needs_no_mask = is_mapped(builder, access, segments);
  Values results(access.fields);
  for (Segment segment : segments) {
    // An aligned word is mapped as a whole, and a round length spares LLVM a ragged tail.
    const std::uint64_t word = access.alignment.value() / element_alignment(access).value();
    if (needs_no_mask) segment.length += llvm::alignTo(access.fields, word) - access.fields;
    auto* type = llvm::FixedVectorType::get(access.element, segment.length);
    Value* start = builder.lane_of(access.address, segment.lowest_lane());
    const llvm::Align alignment = element_alignment(access);
    Value* stretch = nullptr;
    if (needs_no_mask) {
      stretch = builder.CreateAlignedLoad(type, start, alignment);
    } else {
      stretch =
          builder.CreateMaskedLoad(type, start, alignment, element_mask(builder, access, segment),
                                   llvm::Constant::getNullValue(type));
    }
    for (const auto [field, result] : llvm::enumerate(results)) {
      Picks spread(warp_size, llvm::PoisonMaskElem);
      Picks blend(warp_size);
      std::iota(blend.begin(), blend.end(), 0);
      for (const auto [index, place] : llvm::enumerate(segment.places)) {
        spread[segment.first_lane + index] = place + static_cast<int>(field);
        blend[segment.first_lane + index] += warp_size;
      }
      Value* lanes = builder.CreateShuffleVector(stretch, spread);
      result = result ? builder.CreateShuffleVector(result, lanes, blend) : lanes;
    }
  }
  return results;
}

/// For each element of the stretch, the lane and field that it comes from, as field * 32 + lane.
std::optional<Picks> find_sources(const WarpAccess& access, const Segment& segment,
                                  bool may_collide) {
  Picks sources(segment.length, llvm::PoisonMaskElem);
  for (const auto [index, place] : llvm::enumerate(segment.places)) {
    for (unsigned field = 0; field < access.fields; ++field) {
      if (sources[place + field] != llvm::PoisonMaskElem && !may_collide) return std::nullopt;
      sources[place + field] = static_cast<int>(field * warp_size + segment.first_lane + index);
    }
  }
  return sources;
}

Value* concatenate(WarpBuilder& builder, llvm::ArrayRef<Value*> vectors) {
  Values level(vectors);
  level.resize(llvm::PowerOf2Ceil(level.size()), llvm::PoisonValue::get(level[0]->getType()));
  for (std::size_t width = 2UL * warp_size; level.size() > 1; width *= 2) {
    Picks both(width);
    std::iota(both.begin(), both.end(), 0);
    for (std::size_t pair = 0; pair < level.size() / 2; ++pair) {
      level[pair] = builder.CreateShuffleVector(level[2 * pair], level[2 * pair + 1], both);
    }
    level.resize(level.size() / 2);
  }
  return level[0];
}

/// What the machine has instructions for. LLVM would spell the rest out with a branch for each
/// lane, which is slow to run and slower to compile.
struct Instructions {
  bool masked;
  bool gather;
  bool scatter;
};

Instructions instructions_for(const WarpBuilder& builder, const llvm::Type& element) {
  const bool is_wide = element.isPointerTy() || element.getScalarSizeInBits() >= 32;
  const bool has_avx2 = is_wide && builder.vector_bits() >= 256;
  const bool has_avx512 = builder.vector_bits() >= 512;
  return {has_avx2 || has_avx512, has_avx2, is_wide && has_avx512};
}

Value* field_address(WarpBuilder& builder, const WarpAccess& access, Value* first, unsigned field) {
  return field == 0 ? first : builder.CreateGEP(access.element, first, builder.getInt64(field));
}

/// Under a full mask LLVM needs no branches, and its code is the faster if `is_hot`.
Values gather(WarpBuilder& builder, const WarpAccess& access, bool is_hot) {
  const bool as_vector =
      instructions_for(builder, *access.element).gather || (is_hot && builder.is_full(access.mask));
  llvm::Type* type = warp_type(access.element);
  Values results;
  for (unsigned field = 0; field < access.fields; ++field) {
    const auto load = [&](llvm::ArrayRef<Value*> lane) -> Value* {
      return builder.CreateAlignedLoad(access.element,
                                       field_address(builder, access, lane[0], field),
                                       element_alignment(access));
    };
    results.push_back(
        as_vector
            ? builder.CreateMaskedGather(
                  type, field_address(builder, access, builder.vector_of(access.address), field),
                  element_alignment(access), access.mask, llvm::Constant::getNullValue(type))
            : for_each_lane(builder, access.address, access.mask, load));
  }
  return results;
}

void scatter(WarpBuilder& builder, const WarpAccess& access, llvm::ArrayRef<Value*> vectors,
             bool is_hot) {
  if (instructions_for(builder, *access.element).scatter ||
      (is_hot && builder.is_full(access.mask))) {
    for (const auto [field, vector] : llvm::enumerate(vectors)) {
      builder.CreateMaskedScatter(
          vector, field_address(builder, access, builder.vector_of(access.address), field),
          element_alignment(access), access.mask);
    }
    return;
  }
  llvm::SmallVector<Lanes, 2> operands{access.address};
  llvm::append_range(operands, llvm::map_range(vectors, Lanes::varying));
  for_each_lane(builder, operands, access.mask, [&](llvm::ArrayRef<Value*> lane) -> Value* {
    for (unsigned field = 0; field < access.fields; ++field) {
      builder.CreateAlignedStore(lane[1 + field], field_address(builder, access, lane[0], field),
                                 element_alignment(access));
    }
    return nullptr;
  });
}

Value* is_intact(WarpBuilder& builder, const Lanes& address) {
  return address.intact ? builder.CreateFreeze(address.intact) : builder.getTrue();
}

}  // namespace

Values load_vectors(WarpBuilder& builder, const WarpAccess& access) {
  const std::vector<Segment> segments = find_segments(builder, access);
  if (segments.empty() || !(is_mapped(builder, access, segments) ||
                            instructions_for(builder, *access.element).masked)) {
    return gather(builder, access, true);
  }
  return builder.branch(
      is_intact(builder, access.address), [&] { return load_segments(builder, access, segments); },
      [&] { return gather(builder, access, false); }, true);
}

void store_vectors(WarpBuilder& builder, const WarpAccess& access, llvm::ArrayRef<Value*> vectors) {
  const std::vector<Segment> segments = find_segments(builder, access);
  const bool is_full = builder.is_full(access.mask);
  std::vector<Picks> sources;
  for (const Segment& segment : segments) {
    if (auto found = find_sources(access, segment, is_full)) sources.push_back(std::move(*found));
  }
  if (segments.empty() || sources.size() != segments.size() ||
      !(is_full || instructions_for(builder, *access.element).masked)) {
    return scatter(builder, access, vectors, true);
  }
  const auto store_segments = [&] {
    Value* fields = concatenate(builder, vectors);
    for (const auto [segment, picks] : llvm::zip_equal(segments, sources)) {
      builder.CreateMaskedStore(builder.CreateShuffleVector(fields, picks),
                                builder.lane_of(access.address, segment.lowest_lane()),
                                element_alignment(access), element_mask(builder, access, segment));
    }
    return Values();
  };
  builder.branch(
      is_intact(builder, access.address), store_segments,
      [&] { return scatter(builder, access, vectors, false), Values(); }, true);
}

Lanes load_by_runs(WarpBuilder& builder, const llvm::LoadInst& load, const Lanes& address,
                   const LaneShape& shape, Value* mask) {
  Lanes result{shape};
  for (const unsigned head : shape.heads()) {
    Value* pointer = builder.lane_of(address, head);
    if (!shape.is_uniform() && !builder.is_full(mask)) {
      // A run with no live lane may have any address, so it reads the arena instead.
      std::uint32_t run = 0;
      for (unsigned lane = head; lane < warp_size && shape.head_of(lane) == head; ++lane)
        run |= 1U << lane;
      Value* arena = builder.parameter(step_arena);
      pointer = builder.CreateSelect(
          builder.CreateIsNotNull(builder.CreateAnd(builder.bits_of(mask), run)), pointer,
          builder.CreateAddrSpaceCast(arena, pointer->getType()));
    }
    llvm::Instruction* copy = builder.Insert(load.clone());
    copy->setOperand(0, pointer);
    if (!shape.is_uniform()) copy->dropUnknownNonDebugMetadata();
    result.heads.push_back(copy);
  }
  return result;
}

void store_uniform(WarpBuilder& builder, const llvm::StoreInst& store, const Lanes& address,
                   const Lanes& value, Value* mask) {
  Value* stored = nullptr;
  if (value.shape.is_uniform()) {
    stored = value.heads[0];
  } else {
    Value* above = builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, builder.bits_of(mask),
                                                 builder.getTrue());
    stored = builder.CreateExtractElement(builder.vector_of(value),
                                          builder.CreateXor(above, warp_size - 1));
  }
  llvm::Instruction* copy = builder.Insert(store.clone());
  copy->setOperand(0, stored);
  copy->setOperand(1, address.heads[0]);
}

}  // namespace crosswarp::compiler::cpu
