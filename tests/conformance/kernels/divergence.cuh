// Control flow that neighbouring threads take differently.
#pragma once

#include "both_sides.cuh"

BOTH_SIDES inline unsigned by_cases(unsigned x) {
  unsigned value = x;
  switch (x % 11) {
    case 0: return 5;
    case 1: value += 7; [[fallthrough]];
    case 2: value *= 3; break;
    case 4:
    case 5:
      if (x & 16) break;
      value = ~value;
      [[fallthrough]];
    default: value ^= 0x55; break;
    case 9:
      for (unsigned i = 0; i < x % 5; ++i) value += value >> 2;
      break;
  }
  return value + 1;
}

// The counter is the same in all lanes inside the loop, and differs after it.
BOTH_SIDES inline unsigned collatz_steps(unsigned x, unsigned limit) {
  unsigned steps = 0;
  for (; steps < limit; ++steps) {
    if (x <= 1) break;
    x = x % 2 ? 3 * x + 1 : x / 2;
  }
  return steps;
}

BOTH_SIDES inline unsigned nested_exits(unsigned x) {
  unsigned sum = 0;
  for (unsigned i = 0; i < x % 7; ++i) {
    if ((x >> i & 3) == 0) continue;
    unsigned j = 0;
    do {
      sum = sum * 5 + i + j;
      if (sum % 13 == 0) break;
      if (sum % 17 == 0) goto next_row;
      if (sum % 29 == 0) return sum + 1000;
      if (sum % 31 == 0) goto done;
    } while (++j < (x >> 4) % 6);
    sum += j;
  next_row:;
  }
  sum ^= 0xF00;
done:
  return sum;
}

// A loop with two entries.
BOTH_SIDES inline unsigned two_entries(unsigned x) {
  unsigned rounds = x % 6;
  if (x & 8) goto middle;
  while (rounds > 0) {
    --rounds;
    x = x * 3 + 1;
  middle:
    x ^= x >> 3;
  }
  return x;
}

// The second operand reads `table`, which only the first makes safe.
BOTH_SIDES inline unsigned search(const unsigned* table, unsigned count, unsigned x) {
  unsigned i = x % (2 * count);
  while (i < count && table[i] % 8 != x % 8) ++i;
  return i >= count || table[i] < x ? i : table[i];
}

// Private arrays, indexed differently by each thread.
BOTH_SIDES inline unsigned sorted_digits(unsigned x) {
  unsigned char digits[12];
  unsigned counts[3][4] = {{1}, {0, 2}};
  int length = 0;
  for (unsigned rest = x * x; rest != 0; rest /= 10) {
    int at = length++;
    for (; at > 0 && digits[at - 1] > rest % 10; --at) digits[at] = digits[at - 1];
    digits[at] = rest % 10;
    ++counts[rest % 3][rest % 4];
  }
  unsigned value = counts[x % 3][x % 4];
  for (const unsigned char* digit = digits; digit != digits + length; ++digit) {
    value = value * 11 + *digit;
  }
  return value;
}

constexpr int divergent_paths = 6;

BOTH_SIDES inline void take_all_paths(const unsigned* table, unsigned count, unsigned x,
                                      unsigned* results) {
  results[0] = by_cases(x);
  results[1] = collatz_steps(x, count);
  results[2] = nested_exits(x);
  results[3] = two_entries(x);
  results[4] = search(table, count, x);
  results[5] = sorted_digits(x);
}
