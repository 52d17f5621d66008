// How a reduction finds the least or the greatest element, and where it first occurs.
#pragma once

#include "pack.cuh"

template <typename Bits>
constexpr Bits highest = Bits(~0ull >> (65 - 8 * sizeof(Bits)));

/// An integer that is lower for the element that wins. `flip` is all ones to seek the greatest.
/// Among floats -0 is less than +0, and a NaN always wins.
template <bool Float, typename Bits>
__device__ __forceinline__ Bits rank_of(Bits bits, Bits flip) {
  if constexpr (Float) {
    constexpr Bits infinity = Bits(sizeof(Bits) == 4 ? 0x7f800000 : 0x7ff0000000000000);
    const Bits magnitude = bits & highest<Bits>;
    const Bits sign = bits >> (8 * sizeof(Bits) - 1);
    return magnitude > infinity ? ~highest<Bits> : magnitude ^ sign ^ flip;
  } else {
    return bits ^ flip;
  }
}

template <typename Bits>
struct Candidate {
  /// `later` comes after all that this has seen, and so loses a tie.
  __device__ void consider(Candidate later) {
    place = later.rank < rank ? later.place : place;
    rank = lesser(rank, later.rank);
  }
  __device__ void absorb(Candidate other) {
    place = other.rank == rank ? lesser(place, other.place) : place;
    consider(other);
  }
  __device__ Candidate from_lane_above(int distance) const {
    return {__shfl_down_sync(~0u, rank, distance), __shfl_down_sync(~0u, place, distance)};
  }

  Bits rank;
  unsigned place;  ///< In the block's chunk.
};
