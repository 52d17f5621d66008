// The least or the greatest of a formula's values, and where it first occurs.
#include "expression/formula.cuh"
#include "reduce/searching.cuh"

/// Block b searches the values [b * chunk, (b + 1) * chunk), of which there is at least one, and
/// writes the winner's bits and its index.
template <typename Bits, bool Float, typename Read, typename... Operands>
__global__ void __launch_bounds__(Read::threads)
    search_formula(long long count, long long chunk, int greatest, Bits* winners,
                   long long* indices, Operands... operands) {
  const long long first = blockIdx.x * chunk;
  const long long length = lesser(chunk, count - first);
  const Bits flip = greatest ? ~Bits(0) : Bits(0);

  // If nothing ranks lower than this, all values are equal and the first one wins.
  Candidate<Bits> best{highest<Bits>, 0};
  const auto consider = [&](auto value, long long place) {
    best.consider({rank_of<Float>(__builtin_bit_cast(Bits, value), flip), unsigned(place)});
  };

  long long next = 0;
#pragma unroll 1
  for (; next + Read::size <= length; next += Read::size) {
    decltype(compute_element(0, operands...)) values[Read::per_thread];
    compute_round<Read>(values, first + next, operands...);
#pragma unroll
    for (int i = 0; i < Read::per_thread; ++i) consider(values[i], next + Read::place(i));
  }
#pragma unroll 1
  for (long long i = next + threadIdx.x; i < length; i += Read::threads) {
    consider(compute_element(first + i, operands...), i);
  }

  best = combine_block<Read::threads>(best);
  if (threadIdx.x != 0) return;
  // The rank gives the value back, but for a NaN's, which turns into another NaN.
  const Bits signed_rank = best.rank ^ flip;
  const Bits sign = signed_rank >> (8 * sizeof(Bits) - 1);
  winners[blockIdx.x] = Float ? signed_rank ^ (sign & highest<Bits>) : signed_rank;
  indices[blockIdx.x] = first + best.place;
}
