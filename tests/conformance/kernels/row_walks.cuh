// What one thread does with rows, lists and records of its own, for the device and the host alike.
#pragma once

#ifdef __CUDA_ARCH__
#define WALK_FUNCTION __device__ inline
#else
#define WALK_FUNCTION inline
#endif

struct alignas(16) Quad {
  int a, b, c, d;
};

constexpr int walk_results = 6;
constexpr int walk_table_size = 1 << 14;

/// The table holds numbers from 0 to 999. `width` is at most 24, and there are at most 512 threads.
WALK_FUNCTION void walk_rows(const int* table, int thread, int threads, int width, int* results,
                             int* prefixes, Quad* quads) {
  int row_sum = 0;
  for (int i = 0; i < width; ++i) row_sum += table[thread * width + i] * (i + 1);

  int found = -1;
  for (int i = table[thread], end = i + table[thread + 1] % 20; i < end; ++i) {
    if (table[table[i]] % 8 == 0) {
      found = i;
      break;
    }
  }

  const int number = 2 * table[thread] + 3;
  int divisor = 2;
  while (number % divisor != 0) ++divisor;

  const int row = thread / width, column = thread % width;
  const int* const pair = table + row * (width + 8) + column;
  const int* const triple = table + table[thread + 2] * 3;
  const int values[walk_results] = {row_sum,    found,
                                    divisor,    pair[0] - 2 * pair[1],
                                    table[row], triple[0] - 2 * triple[1] + 3 * triple[2]};
  for (int i = 0; i < walk_results; ++i) results[i * threads + row * width + column] = values[i];

  for (int i = 0, sum = 0; i < width; ++i) prefixes[thread * width + i] = sum += table[thread + i];

  const Quad* const records = reinterpret_cast<const Quad*>(table);
  const Quad own = records[thread], other = records[table[thread]];
  quads[thread] = {own.a * own.d + 1, own.b * own.c + 2, own.c * own.b + 3, own.d * own.a + width};
  quads[threads + thread * 7 % threads] = {other.b, other.a, other.d, -other.c};
}
