// Whether an element meets a selection's condition. The header "condition" is its text.
#pragma once

#include "scan/tiles.cuh"

using Count = unsigned long long;

template <typename T>
__device__ __forceinline__ bool meets_condition(const T x, const long long i, const T a,
                                                const T b) {
  return static_cast<bool>(
#include "condition"
  );
}

/// How many of `matches` fit in the output after the `earlier` ones.
__device__ __forceinline__ Count fitting(Count matches, Count earlier, Count room) {
  return lesser(matches, room - lesser(earlier, room));
}
