// Loading CLBlast, and calling it within its limits.
#include "backends/opencl/blas.hpp"

#include <clblast_c.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <mutex>

#include "backends/function_table.hpp"
#include "backends/opencl/memory.hpp"

namespace crosswarp::backend::opencl {
namespace {

#define CROSSWARP_CLBLAST_FUNCTIONS(X)         \
  X(sgemm, CLBlastSgemm)                       \
  X(dgemm, CLBlastDgemm)                       \
  X(sgemm_batched, CLBlastSgemmStridedBatched) \
  X(dgemm_batched, CLBlastDgemmStridedBatched)

struct Clblast {
  Clblast() {
    const core::SharedLibrary library("CLBlast", {"libclblast.so.1", "libclblast.so"});
    CROSSWARP_CLBLAST_FUNCTIONS(CROSSWARP_BIND_FUNCTION)
  }
  CROSSWARP_CLBLAST_FUNCTIONS(CROSSWARP_DECLARE_FUNCTION)
};

const Clblast& clblast() {
  static const Clblast loaded;
  return loaded;
}

/// CLBlast lays a batch along the grid's z.
constexpr std::size_t max_batch = 65535;

/// CLBlast's kernels index with `int`, and would wrap around without a word.
void check_reach(const Gemm& gemm, std::size_t element_size) {
  const auto end_of = [&](const Gemm::Operand& operand, std::size_t rows, std::size_t columns) {
    if (operand.transposed) std::swap(rows, columns);
    return operand.place.offset / element_size + (gemm.batch - 1) * operand.stride +
           (rows - 1) * operand.leading + columns;
  };
  const std::size_t reach =
      std::max({end_of(gemm.a, gemm.m, gemm.k), end_of(gemm.b, gemm.k, gemm.n),
                end_of(gemm.c, gemm.m, gemm.n)});
  if (reach > std::numeric_limits<int>::max()) {
    throw Error(ErrorCode::unsupported,
                fmt::format("CLBlast reaches 2^31 elements into a buffer, but the product needs {}",
                            reach));
  }
}

CLBlastTranspose transpose_of(const Gemm::Operand& operand) {
  return operand.transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

template <typename T>
void multiply(cl_command_queue queue, const Gemm& gemm, auto single, auto batched) {
  const auto alpha = static_cast<T>(gemm.alpha);
  const auto beta = static_cast<T>(gemm.beta);
  const Gemm::Operand &a = gemm.a, &b = gemm.b, &c = gemm.c;
  for (std::size_t first = 0; first < gemm.batch; first += max_batch) {
    const std::size_t count = std::min(max_batch, gemm.batch - first);
    const auto start = [&](const Gemm::Operand& operand) {
      return operand.place.offset / sizeof(T) + first * operand.stride;
    };
    const CLBlastStatusCode status =
        count == 1
            ? single(CLBlastLayoutRowMajor, transpose_of(a), transpose_of(b), gemm.m, gemm.n,
                     gemm.k, alpha, buffer_of(a.place), start(a), a.leading, buffer_of(b.place),
                     start(b), b.leading, beta, buffer_of(c.place), start(c), c.leading, &queue,
                     nullptr)
            : batched(CLBlastLayoutRowMajor, transpose_of(a), transpose_of(b), gemm.m, gemm.n,
                      gemm.k, alpha, buffer_of(a.place), start(a), a.leading, a.stride,
                      buffer_of(b.place), start(b), b.leading, b.stride, beta, buffer_of(c.place),
                      start(c), c.leading, c.stride, count, &queue, nullptr);
    // Its statuses extend OpenCL's.
    check(status, "multiply the matrices in CLBlast");
  }
}

}  // namespace

std::string load_blas() {
  clblast();
  return "CLBlast";
}

void check_gemm(const Gemm& gemm) {
  // Its product of halves also sums in half, so that 4,096 ones add up to 2,048.
  if (gemm.scalar != protocol::Scalar::f32 && gemm.scalar != protocol::Scalar::f64) {
    throw Error(ErrorCode::unsupported,
                "gemm: CLBlast serves only float and double. Provider::shared takes every type");
  }
  check_reach(gemm, gemm.scalar == protocol::Scalar::f64 ? sizeof(double) : sizeof(float));
}

void enqueue_gemm(cl_command_queue queue, const Gemm& gemm) {
  // Before 1.6.1, calls that fill CLBlast's program cache at the same time can fail.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const Clblast& library = clblast();
  if (gemm.scalar == protocol::Scalar::f64) {
    multiply<double>(queue, gemm, library.dgemm, library.dgemm_batched);
  } else {
    multiply<float>(queue, gemm, library.sgemm, library.sgemm_batched);
  }
}

}  // namespace crosswarp::backend::opencl
