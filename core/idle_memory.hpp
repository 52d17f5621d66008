// Making room for a driver that has run out of memory.
#pragma once

#include <crosswarp/error.hpp>

namespace crosswarp::core {

/// Gives the idle blocks of every pool back, since two devices may draw on the same memory. Returns
/// whether there were any. It waits for no queue, so a backend may call it from any of its methods.
bool release_idle_memory() noexcept;

/// Gives the status of a driver's `call`, which is made again if it says `full` and room can be
/// made. The call must have had no effect if it says so.
template <typename Status, typename Call>
Status making_room(Status full, const Call& call) {
  const Status status = call();
  return status == full && release_idle_memory() ? call() : status;
}

/// The same for a call that throws.
template <typename Call>
auto retrying_with_room(const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory || !release_idle_memory()) throw;
    return call();
  }
}

}  // namespace crosswarp::core
