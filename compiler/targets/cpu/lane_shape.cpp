// The arithmetic of lane shapes.
#include "compiler/targets/cpu/lane_shape.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

namespace crosswarp::compiler::cpu {
namespace {

std::uint32_t lanes_up_to(unsigned lane) { return llvm::maskTrailingOnes<std::uint32_t>(lane + 1); }

}  // namespace

std::uint32_t LaneShape::steps() const {
  if (guarded) return ~0U;
  std::uint32_t result = starts;
  for (unsigned lane = 1; lane < warp_size; ++lane) {
    if (offsets[lane] != offsets[lane - 1]) result |= 1U << lane;
  }
  return result;
}

llvm::SmallVector<unsigned, LaneShape::most_runs> LaneShape::heads() const {
  llvm::SmallVector<unsigned, most_runs> lanes;
  for (std::uint32_t rest = starts; rest != 0; rest &= rest - 1)
    lanes.push_back(std::countr_zero(rest));
  return lanes;
}

unsigned LaneShape::run_of(unsigned lane) const {
  return std::popcount(starts & lanes_up_to(lane)) - 1;
}

unsigned LaneShape::head_of(unsigned lane) const {
  return std::bit_width(starts & lanes_up_to(lane)) - 1;
}

unsigned LaneShape::differing_bits() const {
  if (guarded || is_varying()) return 64;
  unsigned bits = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    bits = std::max<unsigned>(bits, std::bit_width(offsets[lane] ^ offsets[head_of(lane)]));
  }
  // Past the alignment, a carry out of the base could reach any bit.
  return bits <= alignment ? bits : 64;
}

LaneShape LaneShape::normalised(unsigned bits) const {
  LaneShape result = *this;
  result.alignment = std::min(alignment, bits);
  if (result.alignment == bits) result.starts = 1;
  if (static_cast<unsigned>(std::popcount(result.starts)) > most_runs) return varying();
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::uint64_t head = offsets[result.head_of(lane)];
    result.offsets[lane] = (head & llvm::maskTrailingOnes<std::uint64_t>(result.alignment)) +
                           llvm::SignExtend64(offsets[lane] - head, bits);
  }
  return result;
}

LaneShape either(const LaneShape& a, const LaneShape& b, unsigned bits) {
  LaneShape result = a;
  result.starts |= b.starts;
  result.guarded |= b.guarded;
  result.alignment = std::min(a.alignment, b.alignment);
  std::uint64_t previous = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::uint64_t gap =
        (a.offsets[lane] - b.offsets[lane]) & llvm::maskTrailingOnes<std::uint64_t>(bits);
    if (gap != previous) result.starts |= 1U << lane;
    result.alignment = std::min<unsigned>(result.alignment, std::countr_zero(gap));
    previous = gap;
  }
  return result.normalised(bits);
}

LaneShape add_scaled(const LaneShape& a, const LaneShape& b, std::uint64_t factor, unsigned bits) {
  if (a.is_varying() || b.is_varying()) return LaneShape::varying();
  LaneShape result = a;
  result.starts |= b.starts;
  result.guarded |= b.guarded;
  result.alignment = std::min<unsigned>(a.alignment, b.alignment + std::countr_zero(factor));
  for (unsigned lane = 0; lane < warp_size; ++lane)
    result.offsets[lane] += factor * b.offsets[lane];
  return result.normalised(bits);
}

}  // namespace crosswarp::compiler::cpu
