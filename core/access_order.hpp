// Keeping the accesses to some memory in program order, from the host and from any queues.
#pragma once

#include <crosswarp/queue.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace crosswarp::core {

/// Remembers queues and not events, since the work of an access is queued after the access is
/// granted, and so that an array which stays on one queue costs no event at all. It keeps no queue
/// open. The caller serialises the calls.
class AccessOrder {
 public:
  /// Holds the queue's next work back until the last write, and a write until all reads too.
  void admit(const Queue& queue, bool writes);
  /// Blocks until the same point, and throws as Queue::finish does.
  void admit_host(bool writes);

  /// The open queue that was admitted last, if any.
  std::optional<Queue> last_queue() const;

 private:
  struct User {
    /// Gives nothing once the queue is closed, when all its work is done.
    std::optional<Queue> open_queue() const;

    std::weak_ptr<QueueState> handle;
    std::shared_ptr<QueueState> state;
    bool writes;
  };

  /// The last writer, unless it is known to be done, and then the readers that came after it.
  std::vector<User> users_;
  std::weak_ptr<QueueState> last_;
};

}  // namespace crosswarp::core
