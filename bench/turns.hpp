// Timing two pieces of work by the host's clock, in turns.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>
#include <vector>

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

}  // namespace crosswarp::bench
