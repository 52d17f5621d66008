// Integer arithmetic at every width.
#pragma once

#include "both_sides.cuh"

constexpr int integer_operations = 14;

// `U` is the unsigned type of T's width, through which signed arithmetic may wrap.
template <typename T, typename U>
BOTH_SIDES void operate_on_integers(T a, T b, T* results) {
  constexpr int bits = 8 * sizeof(T);
  const int shift = U(b) % bits;
  const T divisor = b == 0 || b == T(-1) ? T(3) : b;
  results[0] = T(U(a) + U(b));
  results[1] = T(U(a) - U(b));
  results[2] = T(1u * U(a) * U(b));
  results[3] = a / divisor;
  results[4] = a % divisor;
  results[5] = a / 7;
  results[6] = a % 16;
  results[7] = a >> shift;
  results[8] = T(1u * U(a) << shift | U(a) >> (bits - shift) % bits);
  results[9] = a < b ? a : b;
  results[10] = T((a & ~b) ^ (a >= b));
  results[11] = T(static_cast<long long>(a) >> 5);
  results[12] = T(static_cast<signed char>(a) * static_cast<unsigned short>(b));
  results[13] = T(static_cast<float>(a / 4));
}
