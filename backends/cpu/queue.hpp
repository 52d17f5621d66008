// A queue of the CPU device.
#pragma once

#include <memory>

#include "backends/cpu/scheduler.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::cpu {

std::unique_ptr<Queue> make_queue(Scheduler& scheduler);

}  // namespace crosswarp::backend::cpu
