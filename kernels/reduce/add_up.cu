// Sums of elements, of their magnitudes, of their squares, or of products.
#include "reduce/adding.cuh"
#include "reduce/chunk.cuh"

/// Block b adds up the terms [b * chunk, (b + 1) * chunk) into totals[b]. `chunk` is a whole number
/// of rounds. Only a product reads `y`.
template <typename T, Term Kind, int Threads, int Loads, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads)
    add_up(long long count, long long chunk, const T* __restrict__ x, const T* __restrict__ y,
           T* __restrict__ totals) {
  using Read = Round<Threads, Loads, Width, Aligned>;
  long long next = blockIdx.x * chunk;
  const long long end = lesser(next + chunk, count);

  RunningSum<T> running;
  T xs[Read::per_thread];
  T ys[Read::per_thread];
#pragma unroll 1
  for (; next + Read::size <= end; next += Read::size) {
    Read::read(xs, x + next);
    if constexpr (Kind == Term::product) Read::read(ys, y + next);
    running.add(add_terms<Kind, Read::per_thread>(xs, ys));
  }
  if (next < end) {
    Read::read_partial(xs, x + next, end - next, T(0));
    if constexpr (Kind == Term::product) Read::read_partial(ys, y + next, end - next, T(0));
    running.add(add_terms<Kind, Read::per_thread>(xs, ys));
  }

  const Subtotal<T> block = combine_block<Threads>(Subtotal<T>{running.total()});
  if (threadIdx.x == 0) totals[blockIdx.x] = block.value;
}
