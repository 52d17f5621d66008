// Makes a queue, or the host, wait for the earlier accesses that it conflicts with.
#include "core/access_order.hpp"

#include <algorithm>

#include "core/access.hpp"
#include "core/queue_state.hpp"

namespace crosswarp::core {

std::optional<Queue> AccessOrder::User::open_queue() const {
  if (auto shared = handle.lock()) return Access::handle<Queue>(std::move(shared));
  state->drain();  // Another thread may still be closing it.
  return std::nullopt;
}

void AccessOrder::admit(const Queue& queue, bool writes) {
  QueueState& state = Access::state(queue, "queue");
  const auto is_this = [&](const User& user) { return user.state.get() == &state; };
  last_ = Access::owner(queue);
  if (!writes && std::ranges::any_of(users_, is_this)) return;

  std::erase_if(users_, [](const User& user) { return !user.open_queue(); });
  for (const User& user : users_) {
    if (is_this(user) || !(writes || user.writes)) continue;
    if (const auto other = user.open_queue()) queue.wait(other->record());
  }
  if (writes) users_.clear();
  users_.push_back({last_, std::static_pointer_cast<QueueState>(state.shared_from_this()), writes});
}

void AccessOrder::admit_host(bool writes) {
  while (!users_.empty() && (writes || users_.front().writes)) {
    if (const auto queue = users_.front().open_queue()) queue->finish();
    // The writer's queue may be given more reads through the buffer that it has.
    if (!writes) {
      users_.front().writes = false;
      return;
    }
    users_.erase(users_.begin());
  }
}

std::optional<Queue> AccessOrder::last_queue() const {
  if (auto shared = last_.lock()) return Access::handle<Queue>(std::move(shared));
  return std::nullopt;
}

}  // namespace crosswarp::core
