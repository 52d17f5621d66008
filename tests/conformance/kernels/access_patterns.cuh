// Index expressions that the device evaluates for a warp at a time, and the host one by one.
#pragma once

#ifdef __CUDA_ARCH__
#define PATTERN_FUNCTION __device__ inline
#else
#define PATTERN_FUNCTION inline
#endif

constexpr int pattern_count = 14;
constexpr int pattern_table_size = 2048;

/// `shift` is a little below 2^32, so that sums with it wrap around in the middle of a warp.
PATTERN_FUNCTION long long pattern_index(int pattern, int x, int y, unsigned shift, int limit) {
  const unsigned wrapped = x + shift;
  const int moved = x - 5;
  switch (pattern) {
    case 0: return y * limit + x;
    case 1: return limit - 1 - x;
    case 2: return 3 * x + y;
    case 3: return x / 2;
    case 4: return (x ^ 5) + (x & 3);
    case 5: return y;
    case 6: return wrapped < 1000 ? wrapped : 7;
    case 7: return wrapped & 1023;
    case 8: return wrapped % (limit + 300U);
    case 9: return moved < 0 ? 0 : moved > limit - 20 ? limit - 20 : moved;
    case 10: return static_cast<unsigned char>(x + 250);
    case 11: return static_cast<long long>(wrapped) >> 22;
    case 12: return static_cast<short>(x + 32750) / 64 + 600;
    default: return (static_cast<long long>(wrapped) + 1000) % 2047;
  }
}
