// Matrix products in cuBLAS.
#pragma once

#include "backends/cuda/driver.hpp"
#include "core/backend.hpp"

struct cublasContext;

namespace crosswarp::backend::cuda {

/// Loads cuBLAS and gives its name. Throws if it is not installed.
std::string load_blas();

/// Throws if cuBLAS does not take the layout.
void check_gemm(const Gemm& gemm);

/// A cuBLAS handle, which serves one stream. The stream's context must be bound for every call,
/// the destructor's too.
class Blas {
 public:
  explicit Blas(CUstream stream);

  void gemm(const Gemm& gemm);

 private:
  struct Destroy {
    void operator()(cublasContext* handle) const;
  };
  std::unique_ptr<cublasContext, Destroy> handle_;
};

}  // namespace crosswarp::backend::cuda
