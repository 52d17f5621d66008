// When --device all holds two devices' results to be the same.

#include "cli/agreement.hpp"

#include <cmath>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

/// The launch wrote all but the values past 1e30.
std::vector<Result> results(Scalar scalar, const std::vector<double>& values) {
  Result result{"y", scalar};
  for (const double value : values) {
    append_number(result.array.bytes, scalar, value);
    result.changed.push_back(!(value > 1e30));
  }
  return {result};
}

std::string verdict(Scalar scalar, const std::vector<double>& got,
                    const std::vector<double>& wanted, std::optional<double> tolerance = {}) {
  const auto found = differences(results(scalar, got), results(scalar, wanted), tolerance);
  return found.empty() ? "same" : found.front();
}

TEST_CASE("floats may differ by rounding, even where a sum cancels") {
  CHECK(verdict(Scalar::f32, {100.001, 50, 1e-4, NAN}, {100, 50, 0, -NAN}) == "same");
  CHECK(verdict(Scalar::f32, {100.5, 50}, {100, 50}, 0.01) == "same");
}

TEST_CASE("any other difference is named") {
  CHECK(verdict(Scalar::i32, {1, 1'000'001, -3}, {1, 1'000'000, 3}) ==
        "y[1] is 1000001, not 1000000 (2 of 3 numbers differ)");
  check_mentions(verdict(Scalar::f32, {100.5, 50}, {100, 50}), "y[0] is 100.5, not 100");
  check_mentions(verdict(Scalar::f64, {1, 1.000001}, {1, 1}), "y[1]");
  check_mentions(verdict(Scalar::f32, {1, NAN}, {1, 2}), "y[1] is nan");
  check_mentions(verdict(Scalar::f32, {1, INFINITY}, {1, 2}), "y[1] is inf");
  check_mentions(verdict(Scalar::f32, {2, 1e35, 1e35}, {1, 1e35, 1e35}), "y[0] is 2");
}

}  // namespace
}  // namespace crosswarp::cli
