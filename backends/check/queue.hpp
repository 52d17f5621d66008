// A queue that does each command at once, and keeps its findings for the next wait.
#pragma once

#include "backends/check/memory.hpp"

namespace crosswarp::backend::check {

std::unique_ptr<Queue> make_queue(Heap& heap);

}  // namespace crosswarp::backend::check
