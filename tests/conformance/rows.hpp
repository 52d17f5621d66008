// For tests of many functions in one kernel, which fills a row of results for each.
//
// A table in kernels/ pairs each device expression with a host expression. Both sides expand it.
#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {

/// The downloaded rows, which are checked in order.
template <typename T>
class Rows {
 public:
  Rows(const Rig& rig, const Buffer<T>& buffer, std::size_t length)
      : values_(rig.queue.download(buffer)), length_(length) {}

  std::vector<T> next() {
    REQUIRE(taken_ + length_ <= values_.size());
    const auto first = values_.begin() + static_cast<std::ptrdiff_t>(taken_);
    taken_ += length_;
    return {first, first + static_cast<std::ptrdiff_t>(length_)};
  }

  /// Compares the next row with `wanted(0)`, `wanted(1)` and so on.
  void expect(std::string_view name, const std::function<T(int)>& wanted,
              Tolerance tolerance = {}) {
    INFO("row ", std::string(name));
    expect_values(next(), tabulate<T>(length_, wanted), tolerance);
  }

 private:
  std::vector<T> values_;
  std::size_t length_;
  std::size_t taken_ = 0;
};

/// Three columns of operands, one after another. They start with every triple of `edges`, and then
/// have `count` that `random(state)` draws.
template <typename T, typename Random>
std::vector<T> operand_triples(const std::vector<T>& edges, std::size_t count, Random random) {
  std::vector<T> operands;
  std::uint64_t state = 1;
  const std::size_t size = edges.size();
  for (const std::size_t period : {std::size_t{1}, size, size * size}) {
    for (std::size_t i = 0; i < size * size * size; ++i)
      operands.push_back(edges[i / period % size]);
    for (std::size_t i = 0; i < count; ++i) operands.push_back(random(state));
  }
  return operands;
}

/// Zeros, infinities, NaN, and the ends of the subnormal and normal ranges.
template <typename T>
std::vector<T> edge_numbers() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> numbers = {Limits::quiet_NaN()};
  for (const T number : {T(0), Limits::denorm_min(), Limits::min(), T(1), T(2.5), Limits::max(),
                         Limits::infinity()}) {
    numbers.insert(numbers.end(), {number, -number});
  }
  return numbers;
}

/// Any bits, half of the time with an exponent near zero, where operands interact.
template <typename T>
T random_number(std::uint64_t& state) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const T any = std::bit_cast<T>(static_cast<Bits>(next_random(state)));
  const std::uint64_t choice = next_random(state);
  int ignored = 0;
  return choice % 2 ? any : std::ldexp(std::frexp(any, &ignored), int(choice / 2 % 72) - 6);
}

}  // namespace crosswarp::conformance
