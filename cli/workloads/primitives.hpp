// The primitives that `crosswarp bench` and the comparisons time, each with its check.
#pragma once

#include "cli/workloads/measuring.hpp"

namespace crosswarp::cli {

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
