// out[i] = formula(operands at i).
#include "expression/formula.cuh"

template <bool Streams, int Threads, int Loads, int Width, bool Aligned, typename T>
__device__ __forceinline__ void write_round(Round<Threads, Loads, Width, Aligned> round, T* to,
                                            const T* values) {
  constexpr int step = Aligned ? Width : 1;
#pragma unroll
  for (int i = 0; i < round.per_thread; i += step) {
    if constexpr (Streams && std::is_arithmetic_v<T>) {
      static_assert(step == 1);
      __builtin_nontemporal_store(values[i], to + round.place(i));
    } else {
      store_pack<step>(to + round.place(i), values + i);
    }
  }
}

/// Block b computes the elements [b * chunk, (b + 1) * chunk). `chunk` is a whole number of rounds.
/// `out` may be one of the operands. With `Streams`, results go past the caches.
template <typename T, bool Streams, typename Read, typename... Operands>
__global__ void __launch_bounds__(Read::threads)
    assign_formula(long long count, long long chunk, T* out, Operands... operands) {
  long long next = blockIdx.x * chunk;
  const long long end = lesser(next + chunk, count);
#pragma unroll 1
  for (; next + Read::size <= end; next += Read::size) {
    T results[Read::per_thread];
    compute_round<Read>(results, next, operands...);
    write_round<Streams>(Read{}, out + next, results);
  }
#pragma unroll 1
  for (long long i = next + threadIdx.x; i < end; i += Read::threads) {
    out[i] = compute_element(i, operands...);
  }
}
