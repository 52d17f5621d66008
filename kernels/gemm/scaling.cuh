// The types in which a GEMM computes, and how its sums become elements of C.
#pragma once

#include <crosswarp/tiles.h>

using crosswarp::SumOf;

/// The type in which a CPU multiplies. Floats are faster than integers there, and a sum of up to
/// `most_exact_products` products of bytes is exact in them.
template <typename T>
using FactorOf = decltype(SumOf<T>() * 1.0f);
constexpr int most_exact_products = 1024;

/// alpha * sum. Integers wrap around.
template <typename T>
__device__ __forceinline__ T scaled(T alpha, T sum) {
  if constexpr (__is_integral(T)) return unsigned(alpha) * sum;
  return alpha * sum;
}

/// alpha * sum + beta * kept. Integers wrap around.
template <typename T>
__device__ __forceinline__ T scaled_sum(T alpha, T sum, T beta, T kept) {
  if constexpr (__is_integral(T)) return unsigned(alpha) * sum + unsigned(beta) * kept;
  return alpha * sum + beta * kept;
}

/// x + y. Integers wrap around.
template <typename T>
__device__ __forceinline__ T plus(T x, T y) {
  if constexpr (__is_integral(T)) return unsigned(x) + y;
  return x + y;
}
