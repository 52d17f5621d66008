// Timing two pieces of work in turns.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>
#include <vector>

#include "cli/workloads/measuring.hpp"

namespace crosswarp::bench {

using Work = std::function<void()>;

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline double wall_milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The median milliseconds of each for one of the `count` steps that it makes. They take turns, so
/// that both meet the same machine.
inline std::pair<double, double> time_in_turns(const Work& ours, const Work& theirs, int count) {
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int round = 0; round < 41; ++round) {
    our_times.push_back(wall_milliseconds(ours) / count);
    their_times.push_back(wall_milliseconds(theirs) / count);
  }
  return {median(our_times), median(their_times)};
}

/// The same for work that times and checks itself. One wrong result leaves that side no time.
inline std::pair<cli::Milliseconds, cli::Milliseconds> measure_in_turns(
    const std::function<cli::Milliseconds()>& ours,
    const std::function<cli::Milliseconds()>& theirs) {
  constexpr std::size_t turns = 5;
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    if (const cli::Milliseconds time = ours()) our_times.push_back(*time);
    if (const cli::Milliseconds time = theirs()) their_times.push_back(*time);
  }
  const auto middle = [](const std::vector<double>& times) {
    return times.size() == turns ? cli::Milliseconds(median(times)) : std::nullopt;
  };
  return {middle(our_times), middle(their_times)};
}

}  // namespace crosswarp::bench
