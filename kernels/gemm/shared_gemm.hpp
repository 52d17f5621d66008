// Runs a checked GEMM on the shared kernels.
#pragma once

#include <crosswarp/queue.hpp>

#include "kernels/gemm/tuning.hpp"
#include "kernels/operands.hpp"
#include "kernels/tunable.hpp"

namespace crosswarp::kernels {

/// A product whose operands passed their checks, and whose C is neither empty nor transposed.
struct Product {
  Scalar input;   ///< Of A and B.
  Scalar output;  ///< Of C.
  double alpha;
  AnyMatrix a;
  AnyMatrix b;
  double beta;
  AnyMatrix c;
  bool allow_tf32 = false;
};

AnyMatrix transposed(AnyMatrix matrix);

/// Whether each stored row starts and ends on a multiple of `alignment` bytes.
bool rows_are_aligned(const AnyMatrix& matrix, std::size_t alignment);

/// The tiles of that size that cover C.
std::size_t count_tiles(const MatrixLayout& c, std::size_t tile_m, std::size_t tile_n);

struct GemmPlan {
  const GemmTiling* tiling;
  /// A single product with too few tiles to occupy the device is split along k into up to so many.
  std::size_t parts = 1;
};

/// The plan that should finish first on the device.
GemmPlan choose_plan(const Device& device, const Product& product);

/// A problem for each type of input that has several rows on the device.
std::vector<Tunable> gemm_tunables(const Device& device);

/// Queues a product whose k is not zero.
void multiply(const Queue& queue, Product product, const GemmPlan& plan);

/// Queues C = beta * C.
void scale(const Queue& queue, const Product& product);

}  // namespace crosswarp::kernels
