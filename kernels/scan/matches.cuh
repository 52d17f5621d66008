// Which elements of a tile meet a condition. The header "condition" is its text.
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

/// This thread's elements of a tile, and which of them meet the condition.
template <typename T, typename Share, int Rows, int Width>
struct Matches {
  __device__ Matches(const T* in, long long first, int length, T a, T b) {
    Share::read(values, in + first, length);
    Share::template for_each<1>([&](int row, int i, int at) {
      const int place = Share::place(0) + at;
      kept[row][i] = (place < length) & meets_condition(values[row][i], first + place, a, b);
      in_runs[row] += kept[row][i];
    });
  }

  T values[Rows][Width];
  bool kept[Rows][Width];
  unsigned in_runs[Rows] = {};
};
