// The least or the greatest element, and where it first occurs.
#include "reduce/chunk.cuh"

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

/// Block b searches the elements [b * chunk, (b + 1) * chunk), of which there is at least one, as
/// signed integers of their size. It writes the winner to values_out[b], and to indices_out[b] its
/// index, or what `indices` holds at that index. Any of these three may be null.
template <typename Bits, bool Float, int Threads, int Loads, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads)
    find_extreme(long long count, long long chunk, int greatest, const Bits* __restrict__ values,
                 const long long* __restrict__ indices, Bits* __restrict__ values_out,
                 long long* __restrict__ indices_out) {
  using Read = Round<Threads, Loads, Width, Aligned>;
  const long long first = blockIdx.x * chunk;
  const long long length = lesser(chunk, count - first);
  const Bits flip = greatest ? ~Bits(0) : Bits(0);
  values += first;

  // If nothing ranks lower than this, all elements are equal and the first one wins.
  Candidate<Bits> best{highest<Bits>, 0};
  Bits round[Read::per_thread];
  const auto consider_round = [&](unsigned start) {
#pragma unroll
    for (int i = 0; i < Read::per_thread; ++i) {
      best.consider({rank_of<Float>(round[i], flip), start + Read::place(i)});
    }
  };

  long long next = 0;
#pragma unroll 1
  for (; next + Read::size <= length; next += Read::size) {
    Read::read(round, values + next);
    consider_round(next);
  }
  if (next < length) {
    // Copies of the first element cannot win, since it comes before them.
    Read::read_partial(round, values + next, length - next, values[0]);
    consider_round(next);
  }

  best = combine_block<Threads>(best);
  if (threadIdx.x != 0) return;
  if (values_out) values_out[blockIdx.x] = values[best.place];
  if (indices_out)
    indices_out[blockIdx.x] = indices ? indices[first + best.place] : first + best.place;
}
