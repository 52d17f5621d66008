// The matrix products that `crosswarp bench` and the comparisons time, with their check.
#pragma once

#include <crosswarp/gemm.hpp>

#include "cli/workloads/measuring.hpp"

namespace crosswarp::cli {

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

}  // namespace crosswarp::cli
