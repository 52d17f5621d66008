// OpenBLAS, as the CPU's vendor library.
#pragma once

#include "core/backend.hpp"

namespace crosswarp::backend::cpu {

/// Throws Error (unsupported) if OpenBLAS is not installed.
void load_openblas();

/// Throws if OpenBLAS lacks the type, or an extent does not fit its 32-bit integers.
void check_blas_gemm(const Gemm& gemm);

/// Multiplies now, on `threads` of OpenBLAS's own threads.
void run_blas_gemm(const Gemm& gemm, unsigned threads);

}  // namespace crosswarp::backend::cpu
