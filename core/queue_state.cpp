// Waiting for a queue, and following its progress without waiting.
#include "core/queue_state.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include "core/messages.hpp"
#include "core/traced_queue.hpp"
#include "core/wording.hpp"

namespace crosswarp::core {

std::shared_ptr<QueueState> QueueState::open(DeviceState& device,
                                             std::shared_ptr<backend::Queue> queue) {
  auto state = std::make_shared<QueueState>(device, traced(std::move(queue), device.info()));
  device.add_queue(state);
  return {state.get(), [state](QueueState*) mutable { std::exchange(state, nullptr)->close(); }};
}

void QueueState::close() noexcept {
  if (in_forked_child()) return dispose(shared_from_this());
  settle();
  std::unique_lock lock(mutex_);
  dispose(std::move(queue_));
  AnyBuffer message_buffer = std::move(message_buffer_);
  lock.unlock();
  message_buffer = {};
  device_.pool().sweep();
}

backend::Place QueueState::use(const AnyBuffer& buffer, std::string_view operation) {
  Allocation* allocation = Access::allocation(buffer);
  if (allocation == nullptr) return {};
  if (&allocation->device != &device_) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: the queue is on {}, but got a buffer on {}", operation,
                            device_.info().id, allocation->device.info().id));
  }
  hold(*allocation);
  return place_of(buffer);
}

const AnyBuffer& QueueState::message_buffer() {
  if (has_message_buffer_.load(std::memory_order_acquire)) return message_buffer_;
  AnyBuffer buffer = allocate_buffer(device_, message_buffer_bytes(device_.backend()), 1);
  submit_to(nullptr, [&](backend::Queue& queue) {
    if (has_message_buffer_) return;
    clear_messages(queue, use(buffer, "printf"), buffer.size_bytes());
    message_buffer_ = std::move(buffer);
    has_message_buffer_.store(true, std::memory_order_release);
  });
  return message_buffer_;
}

void QueueState::expect_messages() {
  if (recording_ != nullptr) return recording_->expect_messages(message_buffer_);
  messages_expected_.store(true, std::memory_order_relaxed);
}

template <typename Call>
void QueueState::keeping_failure(Call&& call) noexcept {
  try {
    device_.guarded(call);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

void QueueState::forget_markers_until(std::uint64_t epoch) {
  pass(epoch);
  for (; !markers_.empty() && markers_.front().epoch <= epoch; markers_.pop_front()) {
    dispose(std::move(markers_.front().event));
  }
}

void QueueState::wait_for_work() noexcept {
  if (!std::exchange(has_work_, false)) return;
  keeping_failure([&] { queue_->finish(); });
  forget_markers_until(end_epoch());
}

void QueueState::deliver_messages() {
  if (!expects_messages()) return;
  has_work_ = true;
  Messages messages;
  keeping_failure([&] {
    messages = collect_messages(*queue_, place_of(message_buffer_), message_buffer_.size_bytes());
  });
  if (!messages.output.empty()) {
    std::fwrite(messages.output.data(), 1, messages.output.size(), stdout);
    std::fflush(stdout);
  }
  if (messages.dropped != 0 && !messages.output.empty()) {
    std::fprintf(stderr, "crosswarp: %s of device printf did not fit the buffer; wait more often\n",
                 spell_count(messages.dropped, "call").c_str());
  }
  if (!messages.failure.empty() && !failure_) {
    failure_ = std::make_exception_ptr(
        KernelError(fmt::format("{} on {}", messages.failure, device_.title()), true));
  }
  messages_expected_.store(false, std::memory_order_relaxed);
}

void QueueState::finish() {
  refuse_forked_child();
  if (Recording::of(*this) != nullptr) refuse_capture("finish");
  std::unique_lock lock(mutex_);
  // The application may have put work of its own on the native queue.
  has_work_ = queue_ != nullptr;
  wait_for_work();
  deliver_messages();
  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  lock.unlock();
  device_.pool().sweep();
  if (failure) std::rethrow_exception(failure);
}

void QueueState::settle() noexcept {
  const std::lock_guard lock(mutex_);
  wait_for_work();
  deliver_messages();
  wait_for_work();
}

void QueueState::drain() noexcept {
  const std::lock_guard lock(mutex_);
  wait_for_work();
}

void QueueState::poll(std::uint64_t wanted) noexcept {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || has_passed(wanted)) return;
  keeping_failure([&] {
    if (wanted == epoch()) {
      auto event = queue_->record(false);
      markers_.push_back({end_epoch(), std::move(event)});
    }
    while (!markers_.empty() && markers_.front().event->done()) {
      forget_markers_until(markers_.front().epoch);
    }
  });
}

}  // namespace crosswarp::core
