// Compares arrays element by element, with a tolerance for floats.
#include "cli/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/numbers.hpp"
#include "core/data/tolerance.hpp"

namespace crosswarp::cli {
namespace {

/// The median magnitude of the finite numbers that the launch changed. Those that it left alone may
/// be padding or poison, and say nothing of its arithmetic.
double typical_magnitude(const Result& result) {
  const std::size_t size = size_of(result.scalar);
  std::vector<double> magnitudes;
  for (std::size_t i = 0; i < result.changed.size(); ++i) {
    const double value = load_floating(result.scalar, &result.array.bytes[i * size]);
    if (result.changed[i] && std::isfinite(value)) magnitudes.push_back(std::abs(value));
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + std::ptrdiff_t((magnitudes.size() - 1) / 2);
  std::nth_element(magnitudes.begin(), middle, magnitudes.end());
  return *middle;
}

std::optional<std::string> difference(const Result& result, const Result& reference,
                                      std::optional<double> tolerance) {
  const std::string_view got = result.array.bytes;
  const std::string_view wanted = reference.array.bytes;
  if (got == wanted) return std::nullopt;
  if (got.size() != wanted.size()) {
    return fmt::format("{} has {} bytes, not {}", result.name, got.size(), wanted.size());
  }
  const Scalar scalar = reference.scalar;
  const std::size_t size = size_of(scalar);
  const bool floating = is_floating(scalar);
  const double typical = floating ? typical_magnitude(reference) : 0;
  if (floating && !tolerance) tolerance = data::default_tolerance(scalar);

  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at < got.size(); at += size) {
    const bool same =
        floating ? data::nearly_equal(load_floating(scalar, &got[at]),
                                      load_floating(scalar, &wanted[at]), *tolerance, typical)
                 : got.substr(at, size) == wanted.substr(at, size);
    if (!same && count++ == 0) first = at;
  }
  if (count == 0) return std::nullopt;
  return fmt::format("{}[{}] is {}, not {} ({} of {} {} differ)", result.name, first / size,
                     format_number(scalar, &got[first]), format_number(scalar, &wanted[first]),
                     count, got.size() / size, scalar == Scalar::none ? "bytes" : "numbers");
}

}  // namespace

std::vector<std::string> differences(const std::vector<Result>& results,
                                     const std::vector<Result>& reference,
                                     std::optional<double> tolerance) {
  std::vector<std::string> found;
  for (const Result& result : results) {
    // A variable can be missing where the source tests __CUDA_ARCH__.
    const auto namesake = std::ranges::find(reference, result.name, &Result::name);
    if (namesake == reference.end()) continue;
    if (auto text = difference(result, *namesake, tolerance)) found.push_back(std::move(*text));
  }
  return found;
}

}  // namespace crosswarp::cli
