// The primitives that `crosswarp bench` and the comparisons time, each with its check.
#include "cli/workloads/primitives.hpp"

#include <crosswarp/reduce.hpp>
#include <crosswarp/transpose.hpp>

#include <algorithm>

#include "cli/workloads/operation.hpp"

namespace crosswarp::cli {
namespace {

template <typename T>
constexpr Operation sum_of(std::string_view dtype) {
  const auto measure = [](const Queue& queue, std::size_t size) {
    const SumWorkload<T> work(queue, size);
    return std::vector<Measurement>{{work.measure(), static_cast<double>(size), work.bytes()}};
  };
  return {"reduce", dtype, measure, Rate::bytes, false, 1 << 28, 1 << 26, 1 << 24};
}

template <typename T>
constexpr Operation transpose_of(std::string_view dtype) {
  const auto measure = [](const Queue& queue, std::size_t size) {
    const TransposeWorkload<T> work(queue, size);
    return std::vector<Measurement>{{work.measure(), 0, work.bytes()}};
  };
  return {"transpose", dtype, measure, Rate::bytes, true, 8192, 4096, 2048};
}

}  // namespace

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

template class SumWorkload<float>;

std::span<const Operation> primitive_operations() {
  static constexpr Operation operations[] = {
      sum_of<float>("f32"),
      sum_of<double>("f64"),
      sum_of<std::int32_t>("i32"),
      sum_of<std::int64_t>("i64"),
      transpose_of<float>("f32"),
      transpose_of<double>("f64"),
      transpose_of<std::int32_t>("i32"),
      transpose_of<std::int64_t>("i64"),
  };
  return operations;
}

}  // namespace crosswarp::cli
