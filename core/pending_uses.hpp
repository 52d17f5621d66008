// Knowing when the work that uses something is done, without an event for each launch.
//
// A queue's work is divided into epochs, numbered upwards across the whole process. A resource
// notes the last epoch in which each queue used it. An epoch ends when the queue is waited for, or
// when someone asks about a resource that has lost its last handle; only then is an event recorded.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace crosswarp::core {

/// A queue's progress, as resources see it.
class Timeline : public std::enable_shared_from_this<Timeline> {
 public:
  virtual ~Timeline() = default;

  /// The epoch of the work that is being queued. Read it under the queue's lock.
  std::uint64_t epoch() const { return epoch_; }
  bool has_passed(std::uint64_t epoch) const {
    return passed_.load(std::memory_order_acquire) >= epoch;
  }

  /// Brings `has_passed(epoch)` up to date, or sets about it, without blocking.
  virtual void poll(std::uint64_t epoch) noexcept = 0;
  /// Blocks until all work so far has passed. A failure is kept for the queue's next wait.
  virtual void drain() noexcept = 0;

 protected:
  /// Gives the epoch that has ended.
  std::uint64_t end_epoch();
  void pass(std::uint64_t epoch) { passed_.store(epoch, std::memory_order_release); }

 private:
  static std::uint64_t next_epoch();

  std::uint64_t epoch_ = next_epoch();
  std::atomic<std::uint64_t> passed_ = 0;
};

struct Use {
  std::shared_ptr<Timeline> timeline;
  std::uint64_t epoch;

  bool done() const { return timeline->has_passed(epoch); }
};

/// The uses of one resource that may not be done yet.
class PendingUses {
 public:
  /// Call it under the queue's lock. All but the first call in an epoch cost one load.
  void note(Timeline& timeline) {
    if (last_epoch_.load(std::memory_order_relaxed) != timeline.epoch()) note_new(timeline);
  }

  /// Starts from the uses that the same memory had under its last owner.
  void inherit(std::vector<Use> uses) { uses_ = std::move(uses); }
  /// For the owner's destructor.
  std::vector<Use> take() { return std::move(uses_); }

 private:
  void note_new(Timeline& timeline);

  std::atomic<std::uint64_t> last_epoch_ = 0;
  std::mutex mutex_;
  std::vector<Use> uses_;
};

}  // namespace crosswarp::core
