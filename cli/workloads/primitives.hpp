// The primitives that `crosswarp bench` and the comparisons time, each with its check.
#pragma once

#include "cli/workloads/operation.hpp"

namespace crosswarp::cli {

/// Crosswarp's or a peer's way to queue an operation.
template <typename T>
using ArrayCall = std::function<void(const Buffer<T>& in, const Buffer<T>& out)>;

/// The sum of an array. Floats lie in [0, 1), and integers have any value.
template <typename T>
class SumWorkload {
 public:
  SumWorkload(const Queue& queue, std::size_t count);

  std::size_t count() const { return in_.size(); }
  /// Times cw::sum.
  Measurement measure() const;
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

  std::size_t count() const { return in_.size(); }
  /// Each times Crosswarp, or the peer that it is given.
  Measurement measure_scan() const;
  Milliseconds measure_scan(const ArrayCall<T>& peer) const;
  Measurement measure_sort() const;
  Milliseconds measure_sort(const ArrayCall<T>& peer) const;

 private:
  Queue queue_;
  Buffer<T> in_, out_;
  std::vector<T> values_;
};

}  // namespace crosswarp::cli
