// Loading cuBLAS, and calling it on row-major matrices.
#include "backends/cuda/blas.hpp"

#define CUBLASAPI
#include <cublas_api.h>
#include <fmt/core.h>

#include "backends/cuda/memory.hpp"
#include "backends/function_table.hpp"

namespace crosswarp::backend::cuda {
namespace {

#define CROSSWARP_CUBLAS_FUNCTIONS(X) \
  X(create, cublasCreate_v2)          \
  X(destroy, cublasDestroy_v2)        \
  X(set_stream, cublasSetStream_v2)   \
  X(set_math_mode, cublasSetMathMode) \
  X(status_name, cublasGetStatusName) \
  X(gemm, cublasGemmEx_64)            \
  X(gemm_batched, cublasGemmStridedBatchedEx_64)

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
  ErrorCode code = ErrorCode::driver_failed;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) code = ErrorCode::out_of_memory;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
    code = ErrorCode::unsupported;
  throw Error(code, fmt::format("cuBLAS cannot {}: {}", action, cublas().status_name(status)));
}

cublasOperation_t operation_of(const Gemm::Operand& operand) {
  return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

cudaDataType type_of(protocol::Scalar scalar) {
  switch (scalar) {
    case protocol::Scalar::i8: return CUDA_R_8I;
    case protocol::Scalar::i32: return CUDA_R_32I;
    case protocol::Scalar::f16: return CUDA_R_16F;
    case protocol::Scalar::bf16: return CUDA_R_16BF;
    case protocol::Scalar::f64: return CUDA_R_64F;
    default: return CUDA_R_32F;
  }
}

/// cuBLAS is column-major, so it is asked for the transpose of C: the operands change places.
template <typename Sum>
cublasStatus_t multiply(cublasHandle_t handle, const Gemm& gemm, cublasComputeType_t arithmetic) {
  const auto data = [](const Gemm::Operand& operand) {
    return reinterpret_cast<void*>(address_of(operand.place));
  };
  const auto alpha = static_cast<Sum>(gemm.alpha);
  const auto beta = static_cast<Sum>(gemm.beta);
  const cudaDataType input = type_of(gemm.scalar);
  const cudaDataType output = type_of(gemm.output);
  const Gemm::Operand &a = gemm.a, &b = gemm.b, &c = gemm.c;
  if (gemm.batch == 1) {
    return cublas().gemm(handle, operation_of(b), operation_of(a), gemm.n, gemm.m, gemm.k, &alpha,
                         data(b), input, b.leading, data(a), input, a.leading, &beta, data(c),
                         output, c.leading, arithmetic, CUBLAS_GEMM_DEFAULT);
  }
  return cublas().gemm_batched(handle, operation_of(b), operation_of(a), gemm.n, gemm.m, gemm.k,
                               &alpha, data(b), input, b.leading, b.stride, data(a), input,
                               a.leading, a.stride, &beta, data(c), output, c.leading, c.stride,
                               gemm.batch, arithmetic, CUBLAS_GEMM_DEFAULT);
}

cublasStatus_t multiply(cublasHandle_t handle, const Gemm& gemm) {
  if (gemm.scalar == protocol::Scalar::f64)
    return multiply<double>(handle, gemm, CUBLAS_COMPUTE_64F);
  if (gemm.scalar != protocol::Scalar::i8) {
    return multiply<float>(handle, gemm,
                           gemm.allow_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F);
  }
  return multiply<std::int32_t>(handle, gemm, CUBLAS_COMPUTE_32I);
}

}  // namespace

std::string load_blas() {
  cublas();
  return "cuBLAS";
}

void check_gemm(const Gemm& gemm) {
  if (gemm.scalar != protocol::Scalar::i8) return;
  for (const Gemm::Operand& operand : {gemm.a, gemm.b}) {
    if ((address_of(operand.place) | operand.leading | operand.stride) % 4 == 0) continue;
    throw Error(ErrorCode::unsupported,
                "gemm: cuBLAS multiplies bytes only if each row of A and B starts on a multiple of "
                "4. Provider::shared takes any");
  }
}

void Blas::Destroy::operator()(cublasContext* handle) const { cublas().destroy(handle); }

Blas::Blas(CUstream stream) {
  cublasHandle_t handle = nullptr;
  check_status(
      core::making_room(CUBLAS_STATUS_ALLOC_FAILED, [&] { return cublas().create(&handle); }),
      "start");
  handle_.reset(handle);
  check_status(cublas().set_stream(handle, stream), "use the queue");
  // By default, the parts of a split sum may be added in the narrower type of C.
  check_status(cublas().set_math_mode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
               "set the precision");
}

void Blas::gemm(const Gemm& gemm) {
  check_status(multiply(handle_.get(), gemm), "multiply the matrices");
}

}  // namespace crosswarp::backend::cuda
