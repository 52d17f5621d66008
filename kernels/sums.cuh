// Sums over a thread's run, a warp and a block, each in a fixed order.
#pragma once

#include "pack.cuh"

/// Integers arrive as unsigned types, whose overflow wraps.
template <typename T>
constexpr bool is_integer = T(1) / T(2) == T(0);

/// A block has whole warps, or one thread.
template <int Threads>
constexpr int lanes_of = lesser(Threads, 32);

/// A sum that keeps what each addition rounds away (Knuth's two-sum), so that its error does not
/// grow with the length of a thread's run.
template <typename T>
struct RunningSum {
  __device__ void add(T term) {
    const T next = sum + term;
    if constexpr (!is_integer<T>) {
      const T taken = next - sum;
      lost += (sum - (next - taken)) + (term - taken);
    }
    sum = next;
  }

  /// An infinite sum leaves a NaN in `lost`, and must stay infinite.
  __device__ T total() const { return lost == lost ? sum + lost : sum; }

  T sum = 0;
  T lost = 0;
};

/// A share of a sum: what comes before it, and the whole.
template <typename T>
struct Prefix {
  T before;
  T total;
};

/// Gives every lane the sum of all.
template <int Lanes, typename T>
__device__ __forceinline__ T warp_sum(T value) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0u, value, distance);
  }
  return value;
}

template <int Lanes, typename T>
__device__ __forceinline__ Prefix<T> warp_prefix(T value) {
  if constexpr (Lanes == 1) {
    return {0, value};
  } else {
    const int lane = threadIdx.x % Lanes;
    T through = value;
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const T below = __shfl_up_sync(~0u, through, distance);
      through += lane >= distance ? below : T(0);
    }
    const T total = __shfl_sync(~0u, through, Lanes - 1);
    if constexpr (is_integer<T>) return {through - value, total};
    const T before = __shfl_up_sync(~0u, through, 1);
    return {lane == 0 ? T(0) : before, total};
  }
}

/// The prefix of a value that all lanes of each warp have. A barrier must come between two calls.
template <int Threads, typename T>
__device__ __forceinline__ Prefix<T> prefix_of_warps(T value) {
  if constexpr (Threads <= 32) {
    return {0, value};
  } else {
    __shared__ T of_warp[Threads / 32];
    const int warp = threadIdx.x / 32;
    if (threadIdx.x % 32 == 0) of_warp[warp] = value;
    __syncthreads();
    Prefix<T> prefix{0, 0};
#pragma unroll
    for (int other = 0; other < Threads / 32; ++other) {
      prefix.before = other == warp ? prefix.total : prefix.before;
      prefix.total += of_warp[other];
    }
    return prefix;
  }
}

/// The prefix of a value from each thread. A barrier must come between two calls.
template <int Threads, typename T>
__device__ __forceinline__ Prefix<T> block_prefix(T value) {
  const Prefix<T> in_warp = warp_prefix<lanes_of<Threads>>(value);
  const Prefix<T> of_warp = prefix_of_warps<Threads>(in_warp.total);
  return {of_warp.before + in_warp.before, of_warp.total};
}

/// Gives every thread the sum of all. A barrier must come between two calls.
template <int Threads, typename T>
__device__ __forceinline__ T block_sum(T value) {
  return prefix_of_warps<Threads>(warp_sum<lanes_of<Threads>>(value)).total;
}
