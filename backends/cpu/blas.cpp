// Calling OpenBLAS through its C interface.
#include "backends/cpu/blas.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "backends/cpu/memory.hpp"
#include "backends/cpu/threads.hpp"
#include "core/process.hpp"
#include "core/shared_library.hpp"

namespace crosswarp::backend::cpu {
namespace {

// The values of CBLAS's enumerations are part of its standard.
constexpr int row_major = 101;
constexpr int plain = 111;
constexpr int transposed = 112;

template <typename T>
using GemmFunction = void(int order, int transpose_a, int transpose_b, int m, int n, int k, T alpha,
                          const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc);

struct OpenBlas {
  OpenBlas() {
    const BlockedSignals blocked;  // Loading starts its threads.
    const core::SharedLibrary library("OpenBLAS", {"libopenblas.so.0", "libopenblas.so"});
    library.bind(sgemm, "cblas_sgemm");
    library.bind(dgemm, "cblas_dgemm");
    library.bind(get_threads, "openblas_get_num_threads");
    library.bind(set_threads, "openblas_set_num_threads");
  }

  GemmFunction<float>* sgemm = nullptr;
  GemmFunction<double>* dgemm = nullptr;
  int (*get_threads)() = nullptr;
  void (*set_threads)(int) = nullptr;
  std::mutex mutex;  // The number of threads is one setting for the whole process.
};

OpenBlas& openblas() {
  static const core::Immortal<OpenBlas> library;
  return *library;
}

template <typename T>
void multiply(GemmFunction<T>* function, const Gemm& gemm) {
  const auto narrow = [](std::size_t extent) { return static_cast<int>(extent); };
  for (std::size_t index = 0; index < gemm.batch; ++index) {
    const auto matrix = [&](const Gemm::Operand& operand) {
      return reinterpret_cast<T*>(pointer_to(operand.place)) + index * operand.stride;
    };
    function(row_major, gemm.a.transposed ? transposed : plain,
             gemm.b.transposed ? transposed : plain, narrow(gemm.m), narrow(gemm.n), narrow(gemm.k),
             static_cast<T>(gemm.alpha), matrix(gemm.a), narrow(gemm.a.leading), matrix(gemm.b),
             narrow(gemm.b.leading), static_cast<T>(gemm.beta), matrix(gemm.c),
             narrow(gemm.c.leading));
  }
}

}  // namespace

void load_openblas() { openblas(); }

void check_blas_gemm(const Gemm& gemm) {
  if (gemm.scalar != protocol::Scalar::f32 && gemm.scalar != protocol::Scalar::f64) {
    throw Error(ErrorCode::unsupported,
                "gemm: OpenBLAS serves only float and double. Provider::shared takes every type");
  }
  const std::size_t largest =
      std::max({gemm.m, gemm.n, gemm.k, gemm.a.leading, gemm.b.leading, gemm.c.leading});
  if (largest <= std::numeric_limits<int>::max()) return;
  throw Error(ErrorCode::limit_exceeded,
              "gemm: OpenBLAS takes extents below 2^31, but got " + std::to_string(largest));
}

void run_blas_gemm(const Gemm& gemm, unsigned threads) {
  OpenBlas& library = openblas();
  const std::lock_guard lock(library.mutex);
  // The application may use OpenBLAS too, so its setting is only ever lowered, and is put back.
  const int own_threads = library.get_threads();
  const bool has_too_many = own_threads > static_cast<int>(threads);
  if (has_too_many) library.set_threads(static_cast<int>(threads));
  if (gemm.scalar == protocol::Scalar::f32) {
    multiply(library.sgemm, gemm);
  } else {
    multiply(library.dgemm, gemm);
  }
  if (has_too_many) library.set_threads(own_threads);
}

}  // namespace crosswarp::backend::cpu
