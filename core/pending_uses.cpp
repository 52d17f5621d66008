// Numbering epochs, and noting uses.
#include "core/pending_uses.hpp"

#include <utility>

namespace crosswarp::core {

std::uint64_t Timeline::next_epoch() {
  static std::atomic<std::uint64_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

std::uint64_t Timeline::end_epoch() { return std::exchange(epoch_, next_epoch()); }

void PendingUses::note_new(Timeline& timeline) {
  const std::lock_guard lock(mutex_);
  last_epoch_.store(timeline.epoch(), std::memory_order_relaxed);
  for (Use& use : uses_) {
    if (use.timeline.get() != &timeline) continue;
    use.epoch = timeline.epoch();
    return;
  }
  std::erase_if(uses_, [](const Use& use) { return use.done(); });
  uses_.push_back({timeline.shared_from_this(), timeline.epoch()});
}

}  // namespace crosswarp::core
