// Computing the host's formula for a round of elements. An operand is a pointer or a number.
// The host supplies the headers "narrow_types" and "formula".
#pragma once

#include "expression/operations.cuh"
#include "narrow_types"
#include "reduce/chunk.cuh"

namespace operations {
__device__ __forceinline__
#include "formula"
}  // namespace operations

/// What a thread has of an operand in a round.
template <typename Read, typename T>
struct Share {
  __device__ Share(T number, long long) : number(number) {}
  __device__ T operator[](int) const { return number; }

  T number;
};

template <typename Read, typename T>
struct Share<Read, const T*> {
  __device__ Share(const T* elements, long long first) { Read::read(values, elements + first); }
  __device__ T operator[](int i) const { return values[i]; }

  T values[Read::per_thread];
};

template <typename T, int Count, typename... Shares>
__device__ __forceinline__ void compute_shares(T (&results)[Count], const Shares&... shares) {
#pragma unroll
  for (int i = 0; i < Count; ++i) results[i] = operations::formula(shares[i]...);
}

/// This thread's results in the whole round that starts at `first`. All is read before it returns,
/// so the results may then replace an operand.
template <typename Read, typename T, typename... Operands>
__device__ __forceinline__ void compute_round(T (&results)[Read::per_thread], long long first,
                                              Operands... operands) {
  compute_shares(results, Share<Read, Operands>(operands, first)...);
}

template <typename T>
__device__ __forceinline__ T element_of(T operand, long long index) {
  return operand;
}
template <typename T>
__device__ __forceinline__ T element_of(const T* operand, long long index) {
  return operand[index];
}

template <typename... Operands>
__device__ __forceinline__ auto compute_element(long long index, Operands... operands) {
  return operations::formula(element_of(operands, index)...);
}
