// The product of a matrix and a vector.
#pragma once

#include <crosswarp/matrix.hpp>
#include <crosswarp/queue.hpp>

namespace crosswarp::inline v0 {

/// The factors of a product.
struct GemvOptions {
  double alpha = 1;  ///< If zero, A and x are not read.
  double beta = 0;   ///< If zero, y is not read.
};

/// Queues y = alpha * A * x + beta * y. For a batch of matrices, y has a vector for each, one after
/// another, and x either the same or one vector that serves them all.
///
/// Throws, with nothing queued, if the sizes do not fit, if A is larger than its buffer, or if y
/// shares an element with A or x.
CROSSWARP_API void gemv(const Queue& queue, const Matrix<const float>& a,
                        const Buffer<const float>& x, const Buffer<float>& y,
                        const GemvOptions& options = {});
CROSSWARP_API void gemv(const Queue& queue, const Matrix<const double>& a,
                        const Buffer<const double>& x, const Buffer<double>& y,
                        const GemvOptions& options = {});

}  // namespace crosswarp::inline v0
