// Copies that involve another device than the queue's.
#pragma once

#include <crosswarp/queue.hpp>

namespace crosswarp::core {

/// Copies after the queue's work so far, and before its later work. The buffers have one size,
/// which is not zero.
void copy_between_devices(const Queue& queue, const AnyBuffer& from, const AnyBuffer& to);

}  // namespace crosswarp::core
