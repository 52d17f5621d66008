// Classes, lambdas, and the structs that travel as arguments.
#pragma once

#include "both_sides.cuh"

struct TailPadded {
  long long wide;
  char letter;
};

struct Flags {
  bool first;
  short number;
  bool second;
};

struct alignas(16) Aligned {
  int number;
};

struct Table {
  unsigned char length;
  Flags flags[2];
  int entries[9];
};

template <typename T, int Capacity>
class Stack {
 public:
  BOTH_SIDES void push(const T& value) {
    if (size_ < Capacity) items_[size_++] = value;
  }
  BOTH_SIDES T pop() { return items_[--size_]; }
  BOTH_SIDES explicit operator bool() const { return size_ > 0; }

 private:
  T items_[Capacity] = {};
  int size_ = 0;
};

struct Point {
  BOTH_SIDES Point operator*(const Point& other) const {
    return {(x * other.x - y * other.y) % 1000, (x * other.y + y * other.x) % 1000};
  }

  int x = 0;
  int y = 0;
};

struct Tally {
  BOTH_SIDES explicit Tally(int& total) : sum(total) {}

  int& sum;
};

// Adds to the total on every way out of its scope.
struct Bonus : Tally {
  BOTH_SIDES Bonus(int& total, int extra) : Tally(total), amount(extra) {}
  BOTH_SIDES ~Bonus() { sum += amount; }

  int amount;
};

template <typename Function, typename... Arguments>
BOTH_SIDES int sum_over(Function function, Arguments... arguments) {
  return (function(arguments) + ...);
}

BOTH_SIDES inline int use_classes(int x) {
  Stack<Point, 5> stack;
  for (int i = 0; i <= x % 7; ++i) stack.push({x % 100 + i, i - 3});
  int total = 0;
  Point product{1, 0};
  while (stack) {
    const Bonus bonus(total, product.x);
    product = product * stack.pop();
    if (product.y % 3 == 0) continue;
    if (product.y % 5 == 0) break;
    total *= 2;
  }
  const auto [real, imaginary] = product;
  auto count_calls = [&total, calls = imaginary](auto value) mutable {
    total += ++calls;
    return static_cast<int>(value) + calls;
  };
  const int first = count_calls(real);
  const int second = count_calls(static_cast<char>(x % 100));
  return total + first - second + sum_over([=](int k) { return k * x % 11; }, 1, 2, 3);
}

// Folds a signed and an unsigned quotient, remainder and conversion of 128 bits into a word.
BOTH_SIDES inline unsigned long long use_wide_integers(unsigned long long a, unsigned long long b) {
  __extension__ using Unsigned = unsigned __int128;
  __extension__ using Signed = __int128;
  const Unsigned product = Unsigned{a} * b >> a % 100;
  const Signed negative = -Signed(product / 4);
  const Unsigned divisor = (Unsigned{b} << b % 40) + 1;
  const Unsigned parts[] = {product % divisor, Unsigned(negative / Signed(divisor)),
                            Unsigned(float(product / 2)), Unsigned(Signed(double(negative)))};
  unsigned long long folded = 0;
  for (const Unsigned part : parts) {
    folded = folded * 31 + (unsigned long long)(part) + (unsigned long long)(part >> 64);
  }
  return folded;
}
