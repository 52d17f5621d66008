// How a GEMM's sums become elements of C.
#pragma once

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
