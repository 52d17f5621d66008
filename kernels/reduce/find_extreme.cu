// The least or the greatest element, and where it first occurs.
#include "reduce/chunk.cuh"
#include "reduce/searching.cuh"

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
