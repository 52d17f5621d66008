// Copies the elements that meet a condition, in order, on a CPU: one thread, and no branch that
// depends on an element.
#include "scan/matches.cuh"

/// Block n has the elements [n * chunk, (n + 1) * chunk), of which totals[n] match. It stores every
/// element in the next free place, and moves on from that place after a match. It stops at its last
/// match, so it never touches a place that is not its own.
template <typename T, int Run>
__global__ void __launch_bounds__(1)
    copy_matches_serial(long long count, long long chunk, const Count* __restrict__ totals, T a,
                        T b, const T* __restrict__ in, T* __restrict__ out, Count room,
                        Count* __restrict__ matched) {
  Count place = 0;
  for (unsigned block = 0; block < blockIdx.x; ++block) place += totals[block];
  if (blockIdx.x + 1 == gridDim.x) *matched = place + totals[blockIdx.x];
  const Count last_place = place + fitting(totals[blockIdx.x], place, room);
  const long long end = lesser((blockIdx.x + 1) * chunk, count);
  long long next = blockIdx.x * chunk;
  const auto take = [&](T x) {
    out[place] = x;
    place += meets_condition(x, next++, a, b);
  };
#pragma unroll 1
  while (place + Run <= last_place && next + Run <= end) {
    T run[Run];
#pragma unroll
    for (int i = 0; i < Run; ++i) run[i] = in[next + i];
#pragma unroll
    for (const T x : run) take(x);
  }
#pragma unroll 1
  while (place < last_place && next < end) take(in[next]);
}
