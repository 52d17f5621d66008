// Reduces each line of a matrix whose lines are its stored columns. With factors, this is GEMV.
#include "reduce/lines.cuh"

/// `Span` threads lie along a stored row, each with `Runs` runs of `Width` neighbouring lines, and
/// the block's other threads take other rows. Every stored row starts and ends on a multiple of
/// `Width`.
template <typename Reducer, int Threads, int Span, int Runs, int Loads, int Width,
          typename T = typename Reducer::Element>
__global__ void __launch_bounds__(Threads)
    reduce_across(long long first_tile, LineShape shape, const T* __restrict__ in,
                  const T* __restrict__ factors, const long long* __restrict__ indices,
                  T* __restrict__ out, long long* __restrict__ indices_out, T alpha, T beta) {
  constexpr int slots = Threads / Span;
  constexpr int round = slots * Loads;
  constexpr int lines = Span * Runs * Width;
  static_assert(slots == 1 || (Runs == 1 && lines <= Threads));
  const LineTile<lines> tile(first_tile, shape);
  const int present = lesser<long long>(shape.lines - tile.first_line, lines);
  const int runs = Runs == 1 ? 1 : (present + Span * Width - 1) / (Span * Width);
  const int slot = slots == 1 ? 0 : threadIdx.x / Span;
  const int first_mine = threadIdx.x % Span * Width;
  const long long start = tile.batch * shape.stride + tile.first * shape.ld + tile.first_line;
  if constexpr (Reducer::has_factors) factors += tile.batch * shape.factor_stride + tile.first;

  Reducer reducers[Runs][Width];
  const auto take_round = [&](auto whole, int next) {
    const auto row = [&](int i) { return next + i * slots + slot; };
    const auto has = [&](int i) { return whole.value || row(i) < tile.length; };
    T ys[Loads];
    if constexpr (Reducer::has_factors) {
#pragma unroll
      for (int i = 0; i < Loads; ++i) ys[i] = has(i) ? factors[row(i)] : T(0);
    }
#pragma unroll 1
    for (int run = 0; run < runs; ++run) {
      if (first_mine + run * Span * Width >= present) continue;
      const T* const top = in + start + first_mine + run * Span * Width;
      T rows[Loads][Width];
#pragma unroll
      for (int i = 0; i < Loads; ++i) {
        if (has(i)) load_pack<Width>(rows[i], top + row(i) * shape.ld);
      }
#pragma unroll
      for (int line = 0; line < Width; ++line) {
        T xs[Loads];
#pragma unroll
        for (int i = 0; i < Loads; ++i) {
          xs[i] = has(i) ? rows[i][line] : Reducer::filler(top + line);
        }
        reducers[run][line].take(xs, ys, row);
      }
    }
  };
  int next = 0;
#pragma unroll 1
  for (; next + round <= tile.length; next += round) take_round(Constant<true>{}, next);
  if (next < tile.length) take_round(Constant<false>{}, next);

  const auto write = [&](typename Reducer::State state, int line) {
    if (line >= present) return;
    Reducer::write(state, {in, indices, out, indices_out, alpha, beta},
                   tile.results + tile.first_line + line, start + line, shape.ld, tile.first);
  };
  if constexpr (slots == 1) {
#pragma unroll 1
    for (int run = 0; run < runs; ++run) {
#pragma unroll
      for (int line = 0; line < Width; ++line) {
        write(reducers[run][line].state(), first_mine + run * Span * Width + line);
      }
    }
  } else {
    __shared__ typename Reducer::State states[slots][lines];
#pragma unroll
    for (int line = 0; line < Width; ++line) {
      states[slot][first_mine + line] = reducers[0][line].state();
    }
    __syncthreads();
    if (threadIdx.x >= lines) return;
    auto state = states[0][threadIdx.x];
#pragma unroll 7
    for (int other = 1; other < slots; ++other) state.absorb(states[other][threadIdx.x]);
    write(state, threadIdx.x);
  }
}
