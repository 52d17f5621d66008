// Carries through shuffles the taint of values that were read from an absent lane.
#pragma once

#include <array>
#include <cstdint>

#include "backends/check/findings.hpp"
#include "backends/check/ordering.hpp"

namespace crosswarp::backend::check {

/// A taint names the shuffle's site, the lane that read, and the lane that was not there.
class ShuffleTaints {
 public:
  void send(std::uint32_t thread, std::uint32_t taint) { sent_[thread] = taint; }
  std::uint32_t received(std::uint32_t thread) const { return received_[thread]; }

  /// For each thread of a shuffle. `present` has the lanes that it may read.
  void receive(std::uint32_t thread, std::uint32_t source, std::uint32_t present,
               std::uint32_t site);
  /// Once all lanes of the warp that starts at `first` have received.
  void finish(std::uint32_t first, std::uint32_t lanes);

  static void report_use(std::uint32_t taint, const Access& use, Findings& findings);

 private:
  static constexpr std::size_t most_threads = 1024;

  std::array<std::uint32_t, most_threads> sent_{};
  std::array<std::uint32_t, most_threads> received_{};
};

}  // namespace crosswarp::backend::check
