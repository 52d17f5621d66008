// Matrix products in CLBlast.
#pragma once

#include "backends/opencl/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::opencl {

/// Loads CLBlast and gives its name. Throws if it is not installed.
std::string load_blas();

/// Throws if CLBlast lacks the type, or cannot index that far.
void check_gemm(const Gemm& gemm);

void enqueue_gemm(cl_command_queue queue, const Gemm& gemm);

}  // namespace crosswarp::backend::opencl
