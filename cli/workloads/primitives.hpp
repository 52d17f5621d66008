// The primitives that `crosswarp bench` and the comparisons time, each with its check.
#pragma once

#include "cli/workloads/measuring.hpp"

namespace crosswarp::cli {

/// Crosswarp's or a peer's way to queue an operation.
template <typename T>
using ArrayCall = std::function<void(const Buffer<T>& in, const Buffer<T>& out)>;

/// The sum of an array. Floats lie in [0, 1), and integers have any value.
template <typename T>
class SumWorkload {
 public:
  SumWorkload(const Queue& queue, std::size_t count);

  double bytes() const { return static_cast<double>(in_.size_bytes()); }
  /// Times cw::sum.
  Milliseconds measure() const;
  /// Times a peer, whose result may be off by a relative `tolerance`.
  Milliseconds measure(const ArrayCall<T>& sum, double tolerance) const;

 private:
  Queue queue_;
  Buffer<T> in_, out_;
  long double reference_ = 0;
};

/// The inclusive scan and the sort of one array. Floats lie in [0, 1), and integers have any value.
template <typename T>
class ArrayWorkload {
 public:
  ArrayWorkload(const Queue& queue, std::size_t count);

  /// Of the input and the output.
  double bytes() const { return 2.0 * static_cast<double>(in_.size_bytes()); }
  /// These time the peer if they are given one, and else Crosswarp.
  Milliseconds measure_scan(const ArrayCall<T>& peer = {}) const;
  Milliseconds measure_sort(const ArrayCall<T>& peer = {}) const;

 private:
  Queue queue_;
  Buffer<T> in_, out_;
  std::vector<T> values_;
};

}  // namespace crosswarp::cli
