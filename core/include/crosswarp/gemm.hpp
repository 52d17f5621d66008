// The matrix product.
#pragma once

#include <crosswarp/matrix.hpp>
#include <crosswarp/queue.hpp>

#include <cstdint>
#include <string>

namespace crosswarp::inline v0 {

/// Whose code computes a result.
enum class Provider : std::uint8_t {
  automatic,  ///< Whichever measured faster on this kind of device, of those that are installed.
  shared,     ///< Crosswarp's own kernels, which run on every device.
  vendor      ///< cuBLAS, CLBlast or OpenBLAS. It is an error if the device's is not installed.
};

struct GemmOptions {
  double alpha = 1;  ///< If zero, A and B are not read.
  double beta = 0;   ///< If zero, C is not read.
  Provider provider = Provider::automatic;
};

/// Queues C = alpha * A * B + beta * C, in the full precision of the type, for each matrix of C's
/// batch. An A or a B that is not batched serves them all.
///
/// Throws, with nothing queued, if the shapes do not fit, if a view is larger than its buffer, or
/// if C shares an element with A, with B or with another matrix of its batch.
CROSSWARP_API void gemm(const Queue& queue, const Matrix<const float>& a,
                        const Matrix<const float>& b, const Matrix<float>& c,
                        const GemmOptions& options = {});
CROSSWARP_API void gemm(const Queue& queue, const Matrix<const double>& a,
                        const Matrix<const double>& b, const Matrix<double>& c,
                        const GemmOptions& options = {});

/// The library behind Provider::vendor on a device, which this loads. Empty if it is not installed.
CROSSWARP_API std::string vendor_blas_name(const Device& device);

}  // namespace crosswarp::inline v0
