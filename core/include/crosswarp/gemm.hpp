// The matrix product.
#pragma once

#include <crosswarp/half.hpp>
#include <crosswarp/matrix.hpp>
#include <crosswarp/queue.hpp>

#include <cstdint>
#include <string>

namespace crosswarp::inline v0 {

/// Whose code computes a result.
enum class Provider : std::uint8_t {
  automatic,  ///< Whichever measured faster on this kind of device, of those that are installed.
  shared,     ///< Crosswarp's own kernels, which run on every device.
  vendor      ///< cuBLAS, CLBlast or OpenBLAS. It is an error if it is absent, or lacks the type.
};

/// The factors of a product, and whose code computes it.
struct GemmOptions {
  double alpha = 1;  ///< If zero, A and B are not read.
  double beta = 0;   ///< If zero, C is not read.
  Provider provider = Provider::automatic;
  /// Lets a product of floats round A and B to TF32's 11 bits, where tensor cores make that faster.
  bool allow_tf32 = false;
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

/// Products of 16-bit floats run on the device's matrix units, if it has any. They are summed and
/// scaled as floats, and a 16-bit C is rounded once.
CROSSWARP_API void gemm(const Queue& queue, const Matrix<const Half>& a,
                        const Matrix<const Half>& b, const Matrix<float>& c,
                        const GemmOptions& options = {});
CROSSWARP_API void gemm(const Queue& queue, const Matrix<const Half>& a,
                        const Matrix<const Half>& b, const Matrix<Half>& c,
                        const GemmOptions& options = {});
CROSSWARP_API void gemm(const Queue& queue, const Matrix<const BFloat16>& a,
                        const Matrix<const BFloat16>& b, const Matrix<float>& c,
                        const GemmOptions& options = {});
CROSSWARP_API void gemm(const Queue& queue, const Matrix<const BFloat16>& a,
                        const Matrix<const BFloat16>& b, const Matrix<BFloat16>& c,
                        const GemmOptions& options = {});

/// The product of bytes is exact, and wraps around at 32 bits. Throws unless alpha and beta are
/// 32-bit integers.
CROSSWARP_API void gemm(const Queue& queue, const Matrix<const std::int8_t>& a,
                        const Matrix<const std::int8_t>& b, const Matrix<std::int32_t>& c,
                        const GemmOptions& options = {});

/// The library behind Provider::vendor on a device, which this loads. Empty if it is not installed.
CROSSWARP_API std::string vendor_blas_name(const Device& device);

}  // namespace crosswarp::inline v0
