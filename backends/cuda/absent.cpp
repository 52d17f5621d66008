// Stands in for the CUDA backend in a build without the toolkit's headers, to say why it is
// missing.
#include "core/backend.hpp"

namespace crosswarp::backend {
namespace {

std::size_t count_devices() {
  throw Error(ErrorCode::unsupported,
              "this build leaves CUDA out, because " CROSSWARP_CUDA_ABSENCE);
}

}  // namespace

extern const Backend cuda_backend{.name = "cuda", .count_devices = count_devices};

}  // namespace crosswarp::backend
