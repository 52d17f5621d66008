// cw::gemm: checks a product, and hands it to the shared kernels or to the vendor's library.
#include <crosswarp/gemm.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "core/library_support.hpp"
#include "kernels/gemm/shared_gemm.hpp"

namespace crosswarp::kernels {
namespace {

void check(const Device& device, const Product& product) {
  const OperandChecks checks("gemm", device);
  const MatrixLayout& a = product.a.layout;
  const MatrixLayout& b = product.b.layout;
  const MatrixLayout& c = product.c.layout;
  if (a.columns != b.rows) {
    checks.fail(fmt::format("A is {}, so B must have {} rows, but it is {}", shape_of(a), a.columns,
                            shape_of(b)));
  }
  if (c.rows != a.rows || c.columns != b.columns) {
    checks.fail(fmt::format("A is {} and B is {}, so C must be {} x {}, but it is {}", shape_of(a),
                            shape_of(b), a.rows, b.columns, shape_of(c)));
  }
  checks.scalar(product.scalar);
  checks.output("C", product.c);
  checks.input("A", product.a, "C", product.c);
  checks.input("B", product.b, "C", product.c);
}

bool takes_vendor(const Device& device, Scalar scalar, Provider provider) {
  if (provider == Provider::shared) return false;
  const core::VendorBlas& blas = core::vendor_blas(device);
  if (provider == Provider::automatic) {
    return std::ranges::any_of(faster_vendors, [&](const FasterVendor& row) {
      return row.library == blas.name && row.scalar == scalar && row.device == class_of(device);
    });
  }
  if (blas.name.empty()) {
    throw Error(ErrorCode::unsupported,
                fmt::format("gemm: Provider::vendor has no library on {}: {}. Provider::shared and "
                            "Provider::automatic need none",
                            device.id(), blas.reason));
  }
  return true;
}

void call_vendor(const Queue& queue, const Product& product) {
  const auto operand = [](const MatrixLayout& layout) {
    return backend::Gemm::Operand{.leading = row_stride(layout),
                                  .stride = batch_stride(layout),
                                  .transposed = layout.transposed};
  };
  const auto& [scalar, alpha, a, b, beta, c] = product;
  core::vendor_gemm(
      queue,
      {.scalar = scalar == Scalar::f64 ? protocol::Scalar::f64 : protocol::Scalar::f32,
       .m = c.layout.rows,
       .n = c.layout.columns,
       .k = a.layout.columns,
       .batch = c.layout.batch,
       .alpha = alpha,
       .beta = beta,
       .a = operand(a.layout),
       .b = operand(b.layout),
       .c = operand(c.layout)},
      a.bytes, b.bytes, c.bytes);
}

template <typename T>
void run_gemm(const Queue& queue, const Matrix<const T>& a, const Matrix<const T>& b,
              const Matrix<T>& c, const GemmOptions& options) {
  const Device device = queue.device();
  Product product{
      scalar_of<T>(), static_cast<T>(options.alpha), a, b, static_cast<T>(options.beta), c};
  check(device, product);
  const bool vendor = takes_vendor(device, product.scalar, options.provider);
  if (is_empty(c.layout())) return;

  // The transpose of A * B is B's transpose times A's.
  if (c.layout().transposed) {
    product.a = b.transposed();
    product.b = a.transposed();
    product.c = c.transposed();
  }
  if (a.columns() == 0 || product.alpha == 0) {
    scale(queue, product);
  } else if (vendor) {
    call_vendor(queue, product);
  } else {
    multiply(queue, product, choose_tiling(device, product));
  }
}

}  // namespace
}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void gemm(const Queue& queue, const Matrix<const float>& a, const Matrix<const float>& b,
          const Matrix<float>& c, const GemmOptions& options) {
  kernels::run_gemm(queue, a, b, c, options);
}

void gemm(const Queue& queue, const Matrix<const double>& a, const Matrix<const double>& b,
          const Matrix<double>& c, const GemmOptions& options) {
  kernels::run_gemm(queue, a, b, c, options);
}

std::string vendor_blas_name(const Device& device) { return core::vendor_blas(device).name; }

}  // namespace crosswarp::inline v0
