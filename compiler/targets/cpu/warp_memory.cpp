// Loads and stores of a whole warp.
#include "compiler/targets/cpu/warp_memory.hpp"

#include <llvm/IR/Module.h>

#include <numeric>
#include <vector>

#include "compiler/targets/cpu/interleave.hpp"
#include "compiler/targets/cpu/scattered_access.hpp"
#include "compiler/targets/cpu/schedule.hpp"
#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;
using Picks = llvm::SmallVector<int, warp_size>;

constexpr unsigned most_segments = 8;

/// Neighbouring lanes whose addresses lie in one short stretch of memory.
struct Segment {
  unsigned first_lane;
  Picks places;  ///< Of each lane, in elements from the start of the stretch.
  unsigned length = 0;

  /// The lane at the start of the stretch.
  unsigned lowest_lane() const { return first_lane + (llvm::find(places, 0) - places.begin()); }
};

/// Nothing if the lanes are too scattered.
std::vector<Segment> find_segments(const WarpBuilder& builder, const WarpAccess& access) {
  const LaneShape& shape = access.address.shape;
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto size = static_cast<std::int64_t>(layout.getTypeAllocSize(access.element));
  const bool is_packed =
      layout.getTypeSizeInBits(access.element) == layout.getTypeAllocSizeInBits(access.element);
  if (shape.is_varying() || !is_packed) return {};

  const std::int64_t reach = longest_step(size, access.fields);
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
    const std::uint64_t word = access.alignment.value() / access.element_alignment().value();
    if (needs_no_mask) segment.length += llvm::alignTo(access.fields, word) - access.fields;
    auto* type = llvm::FixedVectorType::get(access.element, segment.length);
    Value* start = builder.lane_of(access.address, segment.lowest_lane());
    const llvm::Align alignment = access.element_alignment();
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

/// For each element of the stretch, the lane and field that it comes from, as interleave has them.
std::optional<Picks> find_sources(const WarpAccess& access, const Segment& segment,
                                  bool may_collide) {
  Picks sources(segment.length, llvm::PoisonMaskElem);
  for (const auto [index, place] : llvm::enumerate(segment.places)) {
    for (unsigned field = 0; field < access.fields; ++field) {
      if (sources[place + field] != llvm::PoisonMaskElem && !may_collide) return std::nullopt;
      sources[place + field] =
          static_cast<int>((segment.first_lane + index) * access.fields + field);
    }
  }
  return sources;
}

/// Where each element of each segment comes from. Nothing unless all can be stored as vectors.
std::vector<Picks> plan_stores(WarpBuilder& builder, const WarpAccess& access,
                               const std::vector<Segment>& segments) {
  const bool is_full = builder.is_full(access.mask);
  if (!is_full && !Instructions(builder, access).masked) return {};
  std::vector<Picks> plan;
  for (const Segment& segment : segments) {
    std::optional<Picks> sources = find_sources(access, segment, is_full);
    if (!sources) return {};
    plan.push_back(std::move(*sources));
  }
  return plan;
}

Values store_segments(WarpBuilder& builder, const WarpAccess& access,
                      const std::vector<Segment>& segments, llvm::ArrayRef<Value*> vectors) {
  Value* elements = interleave(builder, vectors);
  const std::vector<Picks> plan = plan_stores(builder, access, segments);
  for (const auto [segment, picks] : llvm::zip_equal(segments, plan)) {
    builder.CreateMaskedStore(builder.CreateShuffleVector(elements, picks),
                              builder.lane_of(access.address, segment.lowest_lane()),
                              access.element_alignment(), element_mask(builder, access, segment));
  }
  return {};
}

/// Writes whole cache lines without reading them first, if the warp's stretch consists of such.
Values stream_segments(WarpBuilder& builder, const WarpAccess& access,
                       const std::vector<Segment>& segments, llvm::ArrayRef<Value*> vectors) {
  const auto ordinary = [&] { return store_segments(builder, access, segments, vectors); };
  const Picks picks = plan_stores(builder, access, segments).front();
  if (segments.size() != 1 || !builder.is_full(access.mask) ||
      llvm::is_contained(picks, llvm::PoisonMaskElem) ||
      picks.size() * access.element_bytes() % cache_line.value() != 0) {
    return ordinary();
  }
  Value* start = builder.lane_of(access.address, segments.front().lowest_lane());
  Value* within_line = builder.CreateAnd(builder.CreatePtrToInt(start, builder.getInt64Ty()),
                                         cache_line.value() - 1);
  const auto streamed = [&] {
    builder
        .CreateAlignedStore(builder.CreateShuffleVector(interleave(builder, vectors), picks), start,
                            cache_line)
        ->setMetadata(llvm::LLVMContext::MD_nontemporal,
                      llvm::MDNode::get(builder.getContext(),
                                        llvm::ConstantAsMetadata::get(builder.getInt32(1))));
    return Values();
  };
  return builder.branch(builder.CreateIsNull(within_line), streamed, ordinary, true);
}

Value* is_intact(WarpBuilder& builder, const Lanes& address) {
  return address.intact ? builder.CreateFreeze(address.intact) : builder.getTrue();
}

using RegularAccess = llvm::function_ref<Values(const WarpAccess&, const std::vector<Segment>&)>;

/// Tests at run time whether indices that no analysis could relate are `step` apart after all.
Values try_runs(WarpBuilder& builder, const WarpAccess& access, unsigned step,
                RegularAccess regular, llvm::function_ref<Values()> otherwise) {
  if (!builder.is_full(access.mask) || !access.address.shape.is_varying()) return otherwise();
  const IndexedAddress indexed(access.address.vector);
  if (!indexed.may_be_regular() ||
      step * indexed.index_bytes() > access.fields * access.element_bytes()) {
    return otherwise();
  }
  const Lanes runs = indexed.guess_runs(builder, step);
  const WarpAccess guess{runs, access.element, access.fields, access.alignment, access.mask};
  const std::vector<Segment> segments = find_segments(builder, guess);
  if (segments.empty()) return otherwise();
  return builder.branch(
      is_intact(builder, runs), [&] { return regular(guess, segments); }, otherwise);
}

}  // namespace

Values load_vectors(WarpBuilder& builder, const WarpAccess& access) {
  const auto load = [&](const WarpAccess& regular, const std::vector<Segment>& segments) {
    return load_segments(builder, regular, segments);
  };
  const std::vector<Segment> segments = find_segments(builder, access);
  if (!segments.empty() &&
      (is_mapped(builder, access, segments) || Instructions(builder, access).masked)) {
    return builder.branch(
        is_intact(builder, access.address), [&] { return load(access, segments); },
        [&] { return gather_briefly(builder, access); }, true);
  }
  if (builder.is_terse) return gather_briefly(builder, access);
  return try_runs(builder, access, 1, load, [&] {
    return try_runs(builder, access, 0, load, [&] { return gather(builder, access); });
  });
}

void store_vectors(WarpBuilder& builder, const WarpAccess& access, llvm::ArrayRef<Value*> vectors) {
  const auto store = [&](const WarpAccess& regular, const std::vector<Segment>& segments) {
    return (regular.streams ? stream_segments : store_segments)(builder, regular, segments,
                                                                vectors);
  };
  const std::vector<Segment> segments = find_segments(builder, access);
  if (plan_stores(builder, access, segments).empty()) {
    if (builder.is_terse) return scatter_briefly(builder, access, vectors);
    try_runs(builder, access, 1, store,
             [&] { return scatter(builder, access, vectors), Values(); });
    return;
  }
  builder.branch(
      is_intact(builder, access.address), [&] { return store(access, segments); },
      [&] { return scatter_briefly(builder, access, vectors), Values(); }, true);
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

void prefetch_runs(WarpBuilder& builder, const llvm::CallInst& prefetch, const Lanes& address) {
  const LaneShape& shape = address.shape;
  if (shape.is_varying()) return;
  const auto line_of = [&](unsigned lane) {
    return shape.distance(lane) / static_cast<std::int64_t>(cache_line.value());
  };
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (shape.head_of(lane) != lane && line_of(lane) == line_of(lane - 1)) continue;
    llvm::Value* line = builder.lane_of(address, lane);
    builder.Insert(prefetch.clone())->setOperand(0, line);
  }
}

}  // namespace crosswarp::compiler::cpu
