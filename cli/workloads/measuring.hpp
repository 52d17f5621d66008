// What every benchmark needs: random data, a stopwatch and a check.
#pragma once

#include <crosswarp/queue.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace crosswarp::cli {

/// The median time of some work on random data, or nothing if its result was wrong.
using Milliseconds = std::optional<double>;

/// Thousands of millions of `amount` a second.
inline double giga_rate(double amount, double milliseconds) {
  return milliseconds > 0 ? amount / milliseconds * 1e-6 : 0;
}

/// References are at least as precise as double, and where they can be, more so.
using Exact = long double;

/// SplitMix64, which keeps up with filling a gigabyte.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

 private:
  std::uint64_t state_;
};

/// Floats from `low` up to 1, or any integers.
template <typename T>
std::vector<T> random_values(std::size_t count, double low, std::uint64_t seed) {
  Random random(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      const auto fraction = static_cast<std::int64_t>(random.bits() >> 11);
      value = static_cast<T>(low + (1 - low) * 0x1p-53 * static_cast<double>(fraction));
    } else {
      value = static_cast<T>(random.bits());
    }
  }
  return values;
}

template <typename T>
Buffer<T> square_buffer(const Queue& queue, std::size_t side) {
  if (side > std::numeric_limits<std::uint32_t>::max()) {
    throw Error(ErrorCode::out_of_memory,
                "a matrix with a side of " + std::to_string(side) + " fits in no device's memory");
  }
  return {queue.device(), side * side};
}

/// The host's time for `work` and a wait.
double host_milliseconds(const Queue& queue, const std::function<void()>& work);

/// Compiles and warms up, fills `output` with NaNs, and then times runs for about `budget`
/// milliseconds.
double median_milliseconds(const Queue& queue, const Buffer<std::byte>& output,
                           const std::function<void()>& work, double budget = 500);

template <typename T>
double median_milliseconds(const Queue& queue, const Buffer<T>& output,
                           const std::function<void()>& work, double budget = 500) {
  return median_milliseconds(queue, output.template as<std::byte>(), work, budget);
}

/// While one lives, each run that this thread times on a CPU finds none of its data in the caches,
/// so sizes on both sides of their capacity can be compared.
class ColdCaches {
 public:
  explicit ColdCaches(const Queue& queue);
  ColdCaches(const ColdCaches&) = delete;
  ColdCaches& operator=(const ColdCaches&) = delete;
  ~ColdCaches();

  void evict() const;

 private:
  Queue queue_;
  Buffer<std::int32_t> other_data_;
};

/// False for a NaN.
inline bool is_near(Exact got, Exact wanted, Exact tolerance) {
  return std::abs(got - wanted) <= tolerance;
}

}  // namespace crosswarp::cli
