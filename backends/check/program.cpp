// Kernels that were compiled to report to the checker.
#include "backends/check/program.hpp"

#include "backends/check/ordering.hpp"

namespace crosswarp::backend::check {

CheckedKernel::CheckedKernel(const protocol::KernelCode& code) : table(code.checks), code_(code) {
  max_threads = code_.max_threads;
  if (table.sites.size() > Access::most_sites) {
    throw CompileError(ErrorCode::limit_exceeded, "the kernel has too many accesses to check", "");
  }
}

}  // namespace crosswarp::backend::check
