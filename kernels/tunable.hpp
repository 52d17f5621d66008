// How a family of shared kernels takes part in `crosswarp tune`.
//
// A family lists its problems, each with candidates that are named by text. The tuner times them,
// checks each against the first, and stores the winner's name. The family then asks `tuned_row`,
// and must still see that the row suits the input at hand, which is not the one it was timed on.
#pragma once

#include <crosswarp/queue.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/tuning_store.hpp"

namespace crosswarp::kernels {

/// A problem's data on the device, and the way to run a candidate on it.
struct Trial {
  /// Queues the work, which must give the same output every time. An Error rules the candidate out.
  std::function<void(std::size_t candidate)> run;
  Buffer<std::byte> output;
  /// Floats may differ between candidates by rounding. All else must have the same bytes.
  Scalar scalar = Scalar::none;
};

struct Tunable {
  std::string problem;  ///< "gemm f32". It has no tab and no line break.
  std::vector<std::string>
      candidates;  ///< The default first, then the likeliest: time may run out.
  /// A run should take from a fraction of a millisecond to a few dozen.
  std::function<Trial(const Queue&)> make_trial;
};

/// The problems of all families on a device. tunable.cpp lists the families.
std::vector<Tunable> library_tunables(const Device& device);

/// Floats of any width in [-1, 1), or integers of any value.
Buffer<std::byte> random_elements(const Queue& queue, Scalar scalar, std::size_t count,
                                  std::uint64_t seed);

/// How fast a candidate ran, as a share of the winner's speed: for a family that weighs its rows by
/// the input's shape. Zero if it was ruled out or never timed.
double tuned_share(const Device& device, std::string_view problem, std::string_view candidate);

/// The row of `table` that `name_of` calls by the name of the problem's stored winner. Null if the
/// problem has not been tuned on this device, or the table no longer has that row.
template <typename Table, typename NameOf>
auto tuned_row(const Device& device, std::string_view problem, const Table& table,
               const NameOf& name_of) -> decltype(&*std::begin(table)) {
  const std::string winner = core::tuned_choice(device, problem);
  if (winner.empty()) return nullptr;
  for (const auto& row : table) {
    if (name_of(row) == winner) return &row;
  }
  return nullptr;
}

}  // namespace crosswarp::kernels
