// What core keeps for a queue: its lock, its progress and its message buffer.
#pragma once

#include <crosswarp/buffer.hpp>

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>

#include "core/allocation.hpp"
#include "core/backend.hpp"
#include "core/device_state.hpp"
#include "core/pending_uses.hpp"
#include "core/recording.hpp"

namespace crosswarp::core {

/// Events and pending uses keep this alive after the last handle has closed it.
class QueueState final : public Timeline {
 public:
  /// Gives the pointer that handles share. Its last copy waits for the work and closes the queue.
  static std::shared_ptr<QueueState> open(DeviceState& device,
                                          std::shared_ptr<backend::Queue> queue);

  QueueState(DeviceState& device, std::shared_ptr<backend::Queue> queue)
      : device_(device), queue_(std::move(queue)) {}

  DeviceState& device() const { return device_; }

  /// Calls `call`, under the lock, with the backend's queue, or with the recording if this thread
  /// is capturing.
  template <typename Call>
  decltype(auto) submit(Call&& call) {
    return submit_to(Recording::of(*this), call);
  }

  /// Within `submit`: keeps an object, whose uses these are, alive for the work.
  template <typename T>
  void hold(PendingUses& uses, const std::shared_ptr<T>& object) {
    recording_ != nullptr ? recording_->keep(object) : uses.note(*this);
  }
  void hold(Allocation& allocation) {
    recording_ != nullptr ? recording_->keep(allocation.shared_from_this())
                          : allocation.uses.note(*this);
  }

  /// Within `submit`: notes that the work uses a buffer, and gives its place. Throws, naming
  /// `operation`, if the buffer is another device's.
  backend::Place use(const AnyBuffer& buffer, std::string_view operation);

  /// Outside `submit`: the message buffer, which is made at first use.
  const AnyBuffer& message_buffer();
  /// Within `submit`: notes that the work may write messages.
  void expect_messages();
  bool expects_messages() const { return messages_expected_.load(std::memory_order_relaxed); }

  /// Waits, prints, and throws what went wrong since the last wait.
  void finish();
  /// Waits and prints, but keeps a failure for a later `finish`.
  void settle() noexcept;

  void poll(std::uint64_t epoch) noexcept override;
  void drain() noexcept override;

 private:
  struct Marker {
    std::uint64_t epoch;
    std::shared_ptr<backend::Event> event;
  };

  template <typename Call>
  decltype(auto) submit_to(Recording* recording, Call&& call) {
    return device_.guarded([&]() -> decltype(auto) {
      const std::lock_guard lock(mutex_);
      recording_ = recording;
      has_work_ = true;
      return call(recording != nullptr ? *recording : *queue_);
    });
  }

  void close() noexcept;
  // These need the lock.
  void wait_for_work() noexcept;
  void deliver_messages();
  void forget_markers_until(std::uint64_t epoch);
  template <typename Call>
  void keeping_failure(Call&& call) noexcept;

  DeviceState& device_;
  std::mutex mutex_;
  std::shared_ptr<backend::Queue> queue_;  // Null once closed.
  Recording* recording_ = nullptr;         // Of the `submit` that holds the lock.
  bool has_work_ = false;
  std::deque<Marker> markers_;
  std::exception_ptr failure_;
  AnyBuffer message_buffer_;
  std::atomic<bool> has_message_buffer_ = false;
  std::atomic<bool> messages_expected_ = false;
};

struct EventState {
  ~EventState() { dispose(std::move(event)); }

  std::shared_ptr<QueueState> queue;
  std::shared_ptr<backend::Event> event;
  std::atomic<bool> follows_messages = false;  ///< Whether some may be left to deliver.
};

}  // namespace crosswarp::core
