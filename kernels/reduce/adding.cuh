// How a reduction adds: elements, their magnitudes, their squares, or products.
#pragma once

#include "sums.cuh"

enum class Term { value, magnitude, square, product };

__device__ __forceinline__ float magnitude(float x) { return fabsf(x); }
__device__ __forceinline__ double magnitude(double x) { return fabs(x); }
template <typename Unsigned>
__device__ __forceinline__ Unsigned magnitude(Unsigned x) {
  return x >> (8 * sizeof(x) - 1) ? -x : x;
}

template <Term Kind, typename T>
__device__ __forceinline__ T term_of(T x, T y) {
  if constexpr (Kind == Term::value) return x;
  if constexpr (Kind == Term::magnitude) return magnitude(x);
  if constexpr (Kind == Term::square) return x * x;
  if constexpr (Kind == Term::product) return x * y;
}

/// Adds the terms of a round as a tree, whose additions do not wait for each other.
template <Term Kind, int Count, int First = 0, int Step = 1, typename T>
__device__ __forceinline__ T add_terms(const T* x, const T* y) {
  if constexpr (Step >= Count) {
    return term_of<Kind>(x[First], Kind == Term::product ? y[First] : T(0));
  } else {
    return add_terms<Kind, Count, First, 2 * Step>(x, y) +
           add_terms<Kind, Count, First + Step, 2 * Step>(x, y);
  }
}

template <typename T>
struct Subtotal {
  __device__ void absorb(Subtotal other) { value += other.value; }
  __device__ Subtotal from_lane_above(int distance) const {
    return {__shfl_down_sync(~0u, value, distance)};
  }

  T value;
};
