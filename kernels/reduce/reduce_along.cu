// Reduces each line of a matrix whose lines are its stored rows. With factors, this is GEMV.
#include "reduce/chunk.cuh"
#include "reduce/lines.cuh"

/// `Group` threads share a line: the block, or a part of a warp. Every line and the factors start
/// and end on a multiple of `Width`.
template <typename Reducer, int Threads, int Group, int Loads, int Width,
          typename T = typename Reducer::Element>
__global__ void __launch_bounds__(Threads)
    reduce_along(long long first_tile, LineShape shape, const T* __restrict__ in,
                 const T* __restrict__ factors, const long long* __restrict__ indices,
                 T* __restrict__ out, long long* __restrict__ indices_out, T alpha, T beta) {
  using Read = Round<Group, Loads, Width, true>;
  const LineTile<Threads / Group> tile(first_tile, shape);
  const long long line = tile.first_line + (Group == Threads ? 0 : threadIdx.x / Group);
  // Threads without a line repeat the last one, since all must take part in the shuffles.
  const long long start =
      tile.batch * shape.stride + lesser(line, shape.lines - 1) * shape.ld + tile.first;
  const T* const part = in + start;
  if constexpr (Reducer::has_factors) factors += tile.batch * shape.factor_stride + tile.first;

  Reducer reducer;
  T xs[Read::per_thread];
  T ys[Read::per_thread];
  long long next = 0;
  const auto place = [&](int i) { return next + Read::place(i); };
#pragma unroll 1
  for (; next + Read::size <= tile.length; next += Read::size) {
    Read::read(xs, part + next);
    if constexpr (Reducer::has_factors) Read::read(ys, factors + next);
    reducer.take(xs, ys, place);
  }
  if (const int left = tile.length - next; left > 0) {
    Read::template read_partial<Width>(xs, part + next, left, Reducer::filler(part));
    if constexpr (Reducer::has_factors) {
      Read::template read_partial<Width>(ys, factors + next, left, T(0));
    }
    reducer.take(xs, ys, place);
  }

  const auto state = combine_block<Group>(reducer.state());
  if (threadIdx.x % Group == 0 && line < shape.lines) {
    Reducer::write(state, {in, indices, out, indices_out, alpha, beta}, tile.results + line, start,
                   1, tile.first);
  }
}
