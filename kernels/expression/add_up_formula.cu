// Sums of a formula's values, of their magnitudes or of their squares.
#include "expression/formula.cuh"
#include "reduce/adding.cuh"

/// Block b adds up the terms [b * chunk, (b + 1) * chunk) into totals[b]. `chunk` is a whole number
/// of rounds.
template <typename T, Term Kind, typename Read, typename... Operands>
__global__ void __launch_bounds__(Read::threads)
    add_up_formula(long long count, long long chunk, T* totals, Operands... operands) {
  long long next = blockIdx.x * chunk;
  const long long end = lesser(next + chunk, count);

  RunningSum<T> running;
#pragma unroll 1
  for (; next + Read::size <= end; next += Read::size) {
    T values[Read::per_thread];
    compute_round<Read>(values, next, operands...);
    running.add(add_terms<Kind, Read::per_thread>(values, values));
  }
#pragma unroll 1
  for (long long i = next + threadIdx.x; i < end; i += Read::threads) {
    running.add(term_of<Kind>(T(compute_element(i, operands...)), T(0)));
  }

  const Subtotal<T> block = combine_block<Read::threads>(Subtotal<T>{running.total()});
  if (threadIdx.x == 0) totals[blockIdx.x] = block.value;
}
