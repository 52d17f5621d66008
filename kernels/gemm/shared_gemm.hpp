// Runs a checked GEMM on the shared kernels.
#pragma once

#include <crosswarp/queue.hpp>

#include "kernels/gemm/tuning.hpp"
#include "kernels/operands.hpp"

namespace crosswarp::kernels {

/// A product whose operands passed their checks, and whose C is neither empty nor transposed.
struct Product {
  Scalar scalar;
  double alpha;
  AnyMatrix a;
  AnyMatrix b;
  double beta;
  AnyMatrix c;
};

/// The row of `gemm_tilings` that should finish first on the device.
const GemmTiling& choose_tiling(const Device& device, const Product& product);

/// Queues a product whose k is not zero.
void multiply(const Queue& queue, const Product& product, const GemmTiling& tiling);

/// Queues C = beta * C.
void scale(const Queue& queue, const Product& product);

}  // namespace crosswarp::kernels
