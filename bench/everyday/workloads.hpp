// The data, launch shape and right answer of each everyday kernel.
#pragma once

#include <crosswarp/dim3.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace crosswarp::bench::everyday {

/// Host data that a kernel reads.
struct Input {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;
};

/// The kernel's last parameter, which starts as zeros.
struct Output {
  Scalar scalar;
  std::size_t count;
  std::function<double(std::size_t index)> expected;
  /// Relative to the expected value, or absolute where that is under 1.
  double tolerance = 0;
  /// The share of elements that may be off, for a chaotic iteration that rounding can tip over.
  double outliers = 0;
};

struct Workload {
  Dim3 grid;
  Dim3 block;
  std::vector<std::variant<int, float, Input>> operands;
  Output output;
};

struct Recipe {
  std::string_view kernel;
  /// The work grows with the square of `scale`.
  Workload (*make)(int scale);
};

std::span<const Recipe> recipes();

}  // namespace crosswarp::bench::everyday
