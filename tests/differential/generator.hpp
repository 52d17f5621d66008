// Random CUDA kernels that have exactly one right result.
#pragma once

#include <cstdint>

#include "tests/differential/syntax.hpp"

namespace crosswarp::differential {

/// The same kernel for the same seed, on every machine.
KernelTree generate(std::uint64_t seed, unsigned size);

}  // namespace crosswarp::differential
