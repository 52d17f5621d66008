// Loading cuBLAS, and calling it on row-major matrices.
#include "backends/cuda/blas.hpp"

#define CUBLASAPI
#include <cublas_api.h>
#include <fmt/core.h>

#include "backends/cuda/memory.hpp"
#include "backends/function_table.hpp"

namespace crosswarp::backend::cuda {
namespace {

#define CROSSWARP_CUBLAS_FUNCTIONS(X)            \
  X(create, cublasCreate_v2)                     \
  X(destroy, cublasDestroy_v2)                   \
  X(set_stream, cublasSetStream_v2)              \
  X(set_math_mode, cublasSetMathMode)            \
  X(status_name, cublasGetStatusName)            \
  X(sgemm, cublasSgemm_v2_64)                    \
  X(dgemm, cublasDgemm_v2_64)                    \
  X(sgemm_batched, cublasSgemmStridedBatched_64) \
  X(dgemm_batched, cublasDgemmStridedBatched_64)

struct Cublas {
  Cublas() {
    const auto library = load_toolkit_library("cuBLAS", "libcublas", driver_version());
    CROSSWARP_CUBLAS_FUNCTIONS(CROSSWARP_BIND_FUNCTION)
  }
  CROSSWARP_CUBLAS_FUNCTIONS(CROSSWARP_DECLARE_FUNCTION)
};

const Cublas& cublas() {
  static const Cublas loaded;
  return loaded;
}

void check_status(cublasStatus_t status, std::string_view action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(
      status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::driver_failed,
      fmt::format("cuBLAS cannot {}: {}", action, cublas().status_name(status)));
}

cublasOperation_t operation_of(const Gemm::Operand& operand) {
  return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

/// cuBLAS is column-major, so it is asked for the transpose of C: the operands change places.
template <typename T>
cublasStatus_t multiply(cublasHandle_t handle, const Gemm& gemm, auto single, auto batched) {
  const auto data = [](const Gemm::Operand& operand) {
    return reinterpret_cast<T*>(address_of(operand.place));
  };
  const auto alpha = static_cast<T>(gemm.alpha);
  const auto beta = static_cast<T>(gemm.beta);
  const Gemm::Operand &a = gemm.a, &b = gemm.b, &c = gemm.c;
  if (gemm.batch == 1) {
    return single(handle, operation_of(b), operation_of(a), gemm.n, gemm.m, gemm.k, &alpha, data(b),
                  b.leading, data(a), a.leading, &beta, data(c), c.leading);
  }
  return batched(handle, operation_of(b), operation_of(a), gemm.n, gemm.m, gemm.k, &alpha, data(b),
                 b.leading, b.stride, data(a), a.leading, a.stride, &beta, data(c), c.leading,
                 c.stride, gemm.batch);
}

}  // namespace

std::string load_blas() {
  cublas();
  return "cuBLAS";
}

void Blas::Destroy::operator()(cublasContext* handle) const { cublas().destroy(handle); }

Blas::Blas(CUstream stream) {
  cublasHandle_t handle = nullptr;
  check_status(cublas().create(&handle), "start");
  handle_.reset(handle);
  check_status(cublas().set_stream(handle, stream), "use the queue");
}

void Blas::gemm(const Gemm& gemm) {
  const Cublas& library = cublas();
  const int precision = gemm.allow_tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
  const auto mode =
      static_cast<cublasMath_t>(precision | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  check_status(library.set_math_mode(handle_.get(), mode), "set the precision");
  check_status(gemm.scalar == protocol::Scalar::f64
                   ? multiply<double>(handle_.get(), gemm, library.dgemm, library.dgemm_batched)
                   : multiply<float>(handle_.get(), gemm, library.sgemm, library.sgemm_batched),
               "multiply the matrices");
}

}  // namespace crosswarp::backend::cuda
