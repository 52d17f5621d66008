// The list of backends.
#include "core/backend.hpp"

namespace crosswarp::backend {

extern const Backend cuda_backend;
extern const Backend opencl_backend;
extern const Backend cpu_backend;
extern const Backend check_backend;

std::span<const Backend> registry() {
  static const Backend backends[] = {cuda_backend, opencl_backend, cpu_backend, check_backend};
  return backends;
}

}  // namespace crosswarp::backend
