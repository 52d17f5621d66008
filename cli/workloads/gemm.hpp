// The matrix products that `crosswarp bench` and the comparisons time, with their check.
#pragma once

#include <crosswarp/gemm.hpp>

#include "cli/workloads/measuring.hpp"

namespace crosswarp::cli {

/// A line to show with the results if the environment changes OpenBLAS's speed.
std::optional<std::string> openblas_notice();

/// The product of two square matrices, of floats in [-1, 1) or of any bytes.
template <typename In, typename Out = In>
class GemmWorkload {
 public:
  using Gemm = std::function<void(const Buffer<In>& a, const Buffer<In>& b, const Buffer<Out>& c)>;

  GemmWorkload(const Queue& queue, std::size_t side, bool allow_tf32 = false);

  double operations() const { return 2.0 * side_ * side_ * side_; }
  /// Times cw::gemm.
  Milliseconds measure(Provider provider) const;
  /// Times a peer.
  Milliseconds measure(const Gemm& gemm) const;

 private:
  double tolerance() const;
  bool is_right(const std::vector<Out>& c) const;

  Queue queue_;
  std::size_t side_;
  bool allow_tf32_;
  Buffer<In> a_, b_;
  Buffer<Out> c_;
  std::vector<In> host_a_, host_b_;
};

}  // namespace crosswarp::cli
