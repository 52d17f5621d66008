// What the two kernels that reduce each line of a matrix have in common. A line is a row or a
// column; one that is too long for a block is cut into parts, and a second pass reduces theirs.
#pragma once

#include "reduce/adding.cuh"
#include "reduce/searching.cuh"

/// The host's LineShape.
struct LineShape {
  long long lines;  ///< Of one matrix.
  long long length;
  long long parts;
  long long part_length;
  long long ld;
  long long stride;
  long long factor_stride;  ///< From one matrix's factors to the next one's.
};

/// A block's share: one part of each of `Lines` lines of one matrix.
template <int Lines>
struct LineTile {
  __device__ LineTile(long long first_tile, const LineShape& shape) {
    using Count = unsigned long long;
    const Count tiles = (Count(shape.lines) + Lines - 1) / Lines;
    const Count number = first_tile + blockIdx.x;
    const Count slab = number / tiles;
    batch = slab / Count(shape.parts);
    first_line = (number - slab * tiles) * Lines;
    first = (slab - batch * shape.parts) * shape.part_length;
    length = lesser(shape.part_length, shape.length - first);
    results = slab * shape.lines;
  }

  long long batch;
  long long first_line;
  long long first;    ///< Where the part starts in a line.
  int length;         ///< Of the part.
  long long results;  ///< Where line 0's result goes: they are in order of batch, part and line.
};

/// The operands of both kernels. A search may be given null for either output. If it has
/// `indices`, which lie as the elements do, it gives the winner's entry instead of its index.
template <typename T>
struct LineOperands {
  const T* in;
  const long long* indices;
  T* out;
  long long* indices_out;
  T alpha;
  T beta;
};

/// One thread's sum of one line. With `Scaled`, the result is alpha * sum + beta * out.
template <typename T, Term Kind, bool Scaled>
struct LineSum {
  using Element = T;
  using State = Subtotal<T>;
  static constexpr bool has_factors = Kind == Term::product;

  /// What stands in for the elements past the end of the part that starts at `first`.
  __device__ static T filler(const T* first) { return 0; }

  template <int Count, typename Place>
  __device__ void take(const T (&values)[Count], const T* factors, Place) {
    running.add(add_terms<Kind, Count>(values, factors));
  }
  __device__ State state() const { return {running.total()}; }

  __device__ static void write(State sum, const LineOperands<T>& operands, long long result,
                               long long, long long, long long) {
    if constexpr (Scaled) {
      sum.value *= operands.alpha;
      if (operands.beta != 0) sum.value += operands.beta * operands.out[result];
    }
    operands.out[result] = sum.value;
  }

  RunningSum<T> running;
};

/// One thread's search of one line.
template <typename Bits, bool Float, bool Greatest>
struct LineSearch {
  using Element = Bits;
  using State = Candidate<Bits>;
  static constexpr bool has_factors = false;

  /// Copies of the first element cannot win, since it comes before them.
  __device__ static Bits filler(const Bits* first) { return *first; }

  template <int Count, typename Place>
  __device__ void take(const Bits (&values)[Count], const Bits*, Place place) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      best.consider({rank_of<Float>(values[i], Bits(Greatest ? -1 : 0)), unsigned(place(i))});
    }
  }
  __device__ State state() const { return best; }

  /// The part starts at `in[start]` and at index `first` of its line, and goes on by `step`.
  __device__ static void write(State winner, const LineOperands<Bits>& operands, long long result,
                               long long start, long long step, long long first) {
    const long long at = start + winner.place * step;
    if (operands.out) operands.out[result] = operands.in[at];
    if (operands.indices_out) {
      operands.indices_out[result] = operands.indices ? operands.indices[at] : first + winner.place;
    }
  }

  // If nothing ranks lower than this, all elements are equal and the first one wins.
  State best{highest<Bits>, 0};
};
