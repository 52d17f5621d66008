// The work that `crosswarp bench` and the comparisons in bench/ time, each with its check.
#include "cli/bench_workloads.hpp"

#include <crosswarp/reduce.hpp>
#include <crosswarp/transpose.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <type_traits>

namespace crosswarp::cli {
namespace {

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

double host_milliseconds(const Queue& queue, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  queue.finish();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// A GPU's runs are queued back to back between events, so that it never waits for the host.
std::vector<double> time_runs(const Queue& queue, const std::function<void()>& work,
                              std::size_t count) {
  std::vector<double> times(count);
  if (queue.device().info().kind == DeviceKind::cpu) {
    for (double& time : times) time = host_milliseconds(queue, work);
    return times;
  }
  work();
  std::vector<Event> events{queue.record()};
  while (events.size() <= count) {
    work();
    events.push_back(queue.record());
  }
  queue.finish();
  for (std::size_t i = 0; i < count; ++i) times[i] = events[i + 1].milliseconds_since(events[i]);
  return times;
}

/// Compiles and warms up, fills `output` with NaNs, and then times about half a second of runs.
template <typename T>
double median_milliseconds(const Queue& queue, const Buffer<T>& output,
                           const std::function<void()>& work) {
  host_milliseconds(queue, work);
  const double estimate = host_milliseconds(queue, work);
  queue.fill(output.template as<unsigned char>(), 0xff);
  queue.finish();
  const auto count = static_cast<std::size_t>(std::clamp(500 / estimate, 3.0, 51.0)) | 1;
  std::vector<double> times = time_runs(queue, work, count);
  std::ranges::sort(times);
  return times[count / 2];
}

template <typename T>
std::vector<Exact> times_vector(const std::vector<T>& matrix, const std::vector<Exact>& vector) {
  const std::size_t side = vector.size();
  std::vector<Exact> product(side);
  for (std::size_t i = 0; i < side; ++i) {
    Exact sum = 0;
    for (std::size_t j = 0; j < side; ++j) sum += matrix[i * side + j] * vector[j];
    product[i] = sum;
  }
  return product;
}

/// False for a NaN.
bool is_near(Exact got, Exact wanted, Exact tolerance) {
  return std::abs(got - wanted) <= tolerance;
}

}  // namespace

std::optional<std::string> openblas_notice() {
  const char* const core = std::getenv("OPENBLAS_CORETYPE");
  if (core == nullptr) return std::nullopt;
  return "OPENBLAS_CORETYPE is set to '" + std::string(core) +
         "', which can slow OpenBLAS down; unset it for a fair comparison";
}

template <typename T>
GemmWorkload<T>::GemmWorkload(const Queue& queue, std::size_t side)
    : queue_(queue),
      side_(side),
      a_(square_buffer<T>(queue, side)),
      b_(square_buffer<T>(queue, side)),
      c_(square_buffer<T>(queue, side)),
      host_a_(random_values<T>(a_.size(), -1, 1)),
      host_b_(random_values<T>(b_.size(), -1, 2)) {
  queue.write(a_, host_a_);
  queue.write(b_, host_b_);
}

template <typename T>
Milliseconds GemmWorkload<T>::measure(Provider provider) const {
  const double time = median_milliseconds(queue_, c_, [&] {
    gemm(queue_, Matrix(a_, side_, side_), Matrix(b_, side_, side_), Matrix(c_, side_, side_),
         {.provider = provider});
  });
  return is_right(queue_.download(c_)) ? Milliseconds(time) : std::nullopt;
}

// Sampled elements show the precision. C x = A (B x), for an x of random signs, then covers every
// element for the cost of three matrix-vector products.
template <typename T>
bool GemmWorkload<T>::is_right(const std::vector<T>& c) const {
  if (c.empty()) return true;
  // Some 20 standard deviations of a running sum's rounding, and a tenth of TF32's usual error.
  const Exact tolerance = Exact{std::numeric_limits<T>::epsilon()} * (side_ + 4);
  Random random(3);
  for (int sample = 0; sample < 256; ++sample) {
    const std::size_t i = random.bits() % side_;
    const std::size_t j = random.bits() % side_;
    Exact sum = 0;
    for (std::size_t k = 0; k < side_; ++k) {
      sum += Exact{host_a_[i * side_ + k]} * host_b_[k * side_ + j];
    }
    if (!is_near(c[i * side_ + j], sum, tolerance)) return false;
  }

  std::vector<Exact> signs(side_);
  for (Exact& sign : signs) sign = random.bits() % 2 == 0 ? 1 : -1;
  return std::ranges::equal(
      times_vector(c, signs), times_vector(host_a_, times_vector(host_b_, signs)),
      [&](Exact got, Exact wanted) { return is_near(got, wanted, tolerance * std::sqrt(side_)); });
}

template <typename T>
SumWorkload<T>::SumWorkload(const Queue& queue, std::size_t count)
    : queue_(queue), in_(queue.device(), count), out_(queue.device(), 1) {
  const std::vector<T> values = random_values<T>(count, 0, 4);
  queue.write(in_, values);
  std::conditional_t<std::is_integral_v<T>, std::uint64_t, Exact> total = 0;
  for (const T value : values) total += value;
  reference_ = static_cast<std::conditional_t<std::is_integral_v<T>, T, Exact>>(total);
}

template <typename T>
Milliseconds SumWorkload<T>::measure() const {
  const double tolerance = std::is_integral_v<T> ? 0 : sizeof(T) == 4 ? 1e-6 : 1e-13;
  return measure([&](const Buffer<T>& in, const Buffer<T>& out) { sum(queue_, in, out); },
                 tolerance);
}

template <typename T>
Milliseconds SumWorkload<T>::measure(const Sum& sum, double tolerance) const {
  const double time = median_milliseconds(queue_, out_, [&] { sum(in_, out_); });
  const bool right = is_near(queue_.download(out_)[0], reference_, tolerance * reference_);
  return right ? Milliseconds(time) : std::nullopt;
}

template <typename T>
TransposeWorkload<T>::TransposeWorkload(const Queue& queue, std::size_t side)
    : queue_(queue),
      side_(side),
      in_(square_buffer<T>(queue, side)),
      out_(square_buffer<T>(queue, side)),
      host_in_(random_values<T>(in_.size(), -1, 5)) {
  queue.write(in_, host_in_);
}

template <typename T>
Milliseconds TransposeWorkload<T>::measure() const {
  const double time = median_milliseconds(queue_, out_, [&] {
    transpose(queue_, Matrix(in_, side_, side_), Matrix(out_, side_, side_));
  });
  const std::vector<T> out = queue_.download(out_);
  // In bands, for the cache's sake.
  constexpr std::size_t band = 8;
  for (std::size_t first = 0; first < side_; first += band) {
    for (std::size_t j = 0; j < side_; ++j) {
      for (std::size_t i = first; i < std::min(first + band, side_); ++i) {
        if (out[j * side_ + i] != host_in_[i * side_ + j]) return std::nullopt;
      }
    }
  }
  return time;
}

template class GemmWorkload<float>;
template class GemmWorkload<double>;
template class SumWorkload<float>;
template class SumWorkload<double>;
template class SumWorkload<std::int32_t>;
template class SumWorkload<std::int64_t>;
template class TransposeWorkload<float>;
template class TransposeWorkload<double>;
template class TransposeWorkload<std::int32_t>;
template class TransposeWorkload<std::int64_t>;

}  // namespace crosswarp::cli
