// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and the draws that fills take from it.
#pragma once

#include "pack.cuh"

using Count = unsigned long long;

/// The host's Seed.
struct Seed {
  Count key;
  Count stream;
  Count offset;
};

/// The four words of the counter {block, stream}, where low halves come first.
__device__ __forceinline__ Pack<unsigned, 4> philox(const Seed& seed, Count block) {
  // The words stay in the low halves of their products, which spares a CPU's vectors any shuffle.
  constexpr Count low = 0xFFFFFFFF;
  Count a = block, b = block >> 32, c = seed.stream, d = seed.stream >> 32;
  unsigned low_key = seed.key, high_key = seed.key >> 32;
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    const Count first = 0xD2511F53 * (a & low), second = 0xCD9E8D57 * (c & low);
    a = second >> 32 ^ b ^ low_key;
    c = first >> 32 ^ d ^ high_key;
    b = second;
    d = first;
    low_key += 0x9E3779B9u;
    high_key += 0xBB67AE85u;
  }
  return {{unsigned(a), unsigned(b), unsigned(c), unsigned(d)}};
}

/// A block of the generator as draws of 32 or of 64 bits.
template <typename Draw>
struct Draws {
  static constexpr int count = 16 / sizeof(Draw);

  __device__ Draws(const Seed& seed, Count block) {
    const Pack<unsigned, 4> words = philox(seed, block);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      draw[i] = count == 4 ? words.element[i]
                           : words.element[2 * i % 4] | Count(words.element[(2 * i + 1) % 4]) << 32;
    }
  }

  Draw draw[count];
};

/// The draw that has enough bits for a float or a double.
template <typename Real>
struct DrawFor {
  using Type = unsigned;
};
template <>
struct DrawFor<double> {
  using Type = Count;
};

/// A number in [0, 1), exactly.
__device__ __forceinline__ float fraction(unsigned draw) { return int(draw >> 8) * 0x1p-24f; }
__device__ __forceinline__ double fraction(Count draw) { return (long long)(draw >> 11) * 0x1p-53; }
