// The work that `crosswarp bench` and the comparisons in bench/ time, each with its check.
#pragma once

#include <crosswarp/gemm.hpp>
#include <crosswarp/queue.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace crosswarp::cli {

/// The median time of some work on random data, or nothing if its result was wrong.
using Milliseconds = std::optional<double>;

/// Thousands of millions of `amount` a second.
inline double giga_rate(double amount, double milliseconds) {
  return milliseconds > 0 ? amount / milliseconds * 1e-6 : 0;
}

/// A line to show with the results if the environment changes OpenBLAS's speed.
std::optional<std::string> openblas_notice();

/// The product of two square matrices of floats or doubles.
template <typename T>
class GemmWorkload {
 public:
  GemmWorkload(const Queue& queue, std::size_t side);

  double operations() const { return 2.0 * side_ * side_ * side_; }
  Milliseconds measure(Provider provider) const;

 private:
  bool is_right(const std::vector<T>& c) const;

  Queue queue_;
  std::size_t side_;
  Buffer<T> a_, b_, c_;
  std::vector<T> host_a_, host_b_;
};

/// The sum of an array. Floats lie in [0, 1), and integers have any value.
template <typename T>
class SumWorkload {
 public:
  using Sum = std::function<void(const Buffer<T>& in, const Buffer<T>& out)>;

  SumWorkload(const Queue& queue, std::size_t count);

  double bytes() const { return static_cast<double>(in_.size_bytes()); }
  /// Times cw::sum.
  Milliseconds measure() const;
  /// Times a peer, whose result may be off by a relative `tolerance`.
  Milliseconds measure(const Sum& sum, double tolerance) const;

 private:
  Queue queue_;
  Buffer<T> in_, out_;
  long double reference_ = 0;
};

/// The transpose of a square matrix.
template <typename T>
class TransposeWorkload {
 public:
  TransposeWorkload(const Queue& queue, std::size_t side);

  double bytes() const { return 2.0 * static_cast<double>(in_.size_bytes()); }
  Milliseconds measure() const;

 private:
  Queue queue_;
  std::size_t side_;
  Buffer<T> in_, out_;
  std::vector<T> host_in_;
};

}  // namespace crosswarp::cli
