// How the values that the 32 lanes of a warp hold relate to each other.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>

#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler::cpu {

/// The lanes fall into runs. Lane l holds `base + offsets[l]`, where the base is common to its run
/// and a multiple of 2^alignment. So a uniform value is one run with equal offsets, `threadIdx.x`
/// one run with offsets 0 to 31, and `row * n + column` in a 16 x 16 block two runs.
///
/// This holds for lanes that are masked off too, so that any lane can stand for its run.
struct LaneShape {
  using Offsets = std::array<std::uint64_t, warp_size>;

  /// With more runs than this, a vector is the cheaper way to hold a value.
  static constexpr unsigned most_runs = 4;

  std::uint32_t starts = 1;  ///< Bit l is set if a run starts at lane l.
  Offsets offsets{};
  unsigned alignment = 0;
  /// Whether all this is true only if a check at run time finds that no index wrapped around.
  bool guarded = false;

  static LaneShape varying() { return {.starts = ~0U}; }
  /// Lanes with equal values in each of these runs.
  static LaneShape runs(std::uint32_t starts) { return LaneShape{.starts = starts}.normalised(64); }

  bool operator==(const LaneShape&) const = default;

  bool is_varying() const { return starts == ~0U; }
  bool is_uniform() const { return steps() == 1; }
  bool is_constant(unsigned bits) const { return alignment >= bits && !guarded; }
  /// The lanes whose value may differ from that of the lane before.
  std::uint32_t steps() const;

  /// The first lane of each run.
  llvm::SmallVector<unsigned, most_runs> heads() const;
  unsigned run_of(unsigned lane) const;
  unsigned head_of(unsigned lane) const;
  /// How far the value of `lane` is from that of its run's first lane.
  std::int64_t distance(unsigned lane) const {
    return static_cast<std::int64_t>(offsets[lane] - offsets[head_of(lane)]);
  }

  /// The least k such that the lanes of each run differ only in their k low bits; 64 if unknown.
  unsigned differing_bits() const;

  /// The one spelling of this shape for a type of so many bits.
  LaneShape normalised(unsigned bits) const;
};

/// The shape of a value that is `a` or `b`, the same one for the whole warp.
LaneShape either(const LaneShape& a, const LaneShape& b, unsigned bits);

/// The shape of `a + factor * b`.
LaneShape add_scaled(const LaneShape& a, const LaneShape& b, std::uint64_t factor, unsigned bits);

}  // namespace crosswarp::compiler::cpu
