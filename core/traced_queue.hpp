// Timing each command of a queue for the trace.
#pragma once

#include <memory>
#include <string>

#include "core/backend.hpp"

namespace crosswarp::core {

/// Gives a queue that traces the commands that it passes on, or `queue` itself if there is no
/// trace.
std::shared_ptr<backend::Queue> traced(std::shared_ptr<backend::Queue> queue,
                                       const DeviceInfo& device);

/// Says what traces call a kernel. Does nothing until a queue is traced.
void name_for_trace(const backend::Kernel& kernel, const std::string& name);

}  // namespace crosswarp::core
