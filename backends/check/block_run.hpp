// Runs the threads of a launch one at a time, and watches where they meet.
#pragma once

#include "backends/check/findings.hpp"
#include "backends/check/memory.hpp"

namespace crosswarp::backend::check {

/// Runs all blocks, in order, on the calling thread.
Findings run_checked(const Launch& launch, const Heap& heap);

}  // namespace crosswarp::backend::check
