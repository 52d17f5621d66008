// cw::gemm: checks a product, and hands it to the shared kernels or to the vendor's library.
#include <crosswarp/gemm.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/library_support.hpp"
#include "kernels/gemm/shared_gemm.hpp"

namespace crosswarp::kernels {
namespace {

bool is_int32(double value) {
  return value >= -0x1p31 && value < 0x1p31 && value == std::trunc(value);
}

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
  checks.scalar(product.input);
  for (const double factor : {product.alpha, product.beta}) {
    if (product.output == Scalar::i32 && !is_int32(factor)) {
      checks.fail(fmt::format(
          "C has integers, so alpha and beta must be 32-bit integers, but they are {} and {}",
          product.alpha, product.beta));
    }
  }
  checks.output("C", product.c);
  checks.input("A", product.a, "C", product.c);
  checks.input("B", product.b, "C", product.c);
}

bool has_layouts(const Product& product, Layouts layouts) {
  if (layouts == Layouts::any) return true;
  if (!rows_are_aligned(product.a, 16) || !rows_are_aligned(product.b, 16)) return false;
  return layouts == Layouts::aligned ||
         (!product.a.layout.transposed && product.b.layout.transposed);
}

bool takes_vendor(const Device& device, const Product& product, Provider provider) {
  if (provider == Provider::shared) return false;
  const core::VendorBlas& blas = core::vendor_blas(device);
  if (provider == Provider::automatic) {
    return std::ranges::any_of(faster_vendors, [&](const FasterVendor& row) {
      return row.library == blas.name && row.scalar == product.input &&
             row.device == class_of(device) && has_layouts(product, row.layouts);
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
  const auto& [input, output, alpha, a, b, beta, c, allow_tf32] = product;
  core::vendor_gemm(queue,
                    {.scalar = static_cast<protocol::Scalar>(input),
                     .output = static_cast<protocol::Scalar>(output),
                     .m = c.layout.rows,
                     .n = c.layout.columns,
                     .k = a.layout.columns,
                     .batch = c.layout.batch,
                     .alpha = alpha,
                     .beta = beta,
                     .a = operand(a.layout),
                     .b = operand(b.layout),
                     .c = operand(c.layout),
                     .allow_tf32 = allow_tf32},
                    a.bytes, b.bytes, c.bytes);
}

/// Where the choice was ours, a product that the library refuses is left to the shared kernels.
bool try_vendor(const Queue& queue, const Product& product, Provider provider) {
  try {
    call_vendor(queue, product);
    return true;
  } catch (const Error& error) {
    const bool is_refusal =
        error.code() == ErrorCode::unsupported || error.code() == ErrorCode::limit_exceeded;
    if (provider == Provider::vendor || !is_refusal) throw;
    return false;
  }
}

void run(const Queue& queue, Product product, Provider provider) {
  const Device device = queue.device();
  check(device, product);
  const bool vendor = takes_vendor(device, product, provider);
  if (is_empty(product.c.layout)) return;

  // The transpose of A * B is B's transpose times A's.
  if (product.c.layout.transposed) {
    product.a = transposed(std::exchange(product.b, transposed(product.a)));
    product.c = transposed(product.c);
  }
  if (product.a.layout.columns == 0 || product.alpha == 0) {
    scale(queue, product);
  } else if (!vendor || !try_vendor(queue, product, provider)) {
    multiply(queue, product, choose_plan(device, product));
  }
}

template <typename In, typename Out>
void run_gemm(const Queue& queue, const Matrix<const In>& a, const Matrix<const In>& b,
              const Matrix<Out>& c, const GemmOptions& options) {
  constexpr Scalar input = scalar_of<In>();
  const auto factor = [](double value) -> double {
    return sum_of(input) == Scalar::f32 ? static_cast<float>(value) : value;
  };
  run(queue,
      {input, scalar_of<Out>(), factor(options.alpha), a, b, factor(options.beta), c,
       options.allow_tf32 && input == Scalar::f32},
      options.provider);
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

void gemm(const Queue& queue, const Matrix<const Half>& a, const Matrix<const Half>& b,
          const Matrix<float>& c, const GemmOptions& options) {
  kernels::run_gemm(queue, a, b, c, options);
}

void gemm(const Queue& queue, const Matrix<const Half>& a, const Matrix<const Half>& b,
          const Matrix<Half>& c, const GemmOptions& options) {
  kernels::run_gemm(queue, a, b, c, options);
}

void gemm(const Queue& queue, const Matrix<const BFloat16>& a, const Matrix<const BFloat16>& b,
          const Matrix<float>& c, const GemmOptions& options) {
  kernels::run_gemm(queue, a, b, c, options);
}

void gemm(const Queue& queue, const Matrix<const BFloat16>& a, const Matrix<const BFloat16>& b,
          const Matrix<BFloat16>& c, const GemmOptions& options) {
  kernels::run_gemm(queue, a, b, c, options);
}

void gemm(const Queue& queue, const Matrix<const std::int8_t>& a,
          const Matrix<const std::int8_t>& b, const Matrix<std::int32_t>& c,
          const GemmOptions& options) {
  kernels::run_gemm(queue, a, b, c, options);
}

std::string vendor_blas_name(const Device& device) { return core::vendor_blas(device).name; }

}  // namespace crosswarp::inline v0
