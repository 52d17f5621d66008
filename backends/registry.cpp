// The list of backends.
#include "core/backend.hpp"

namespace crosswarp::backend {

std::span<const Backend> registry() { return {}; }

}  // namespace crosswarp::backend
