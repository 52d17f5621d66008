// The operations of queues and events, other than launches.
#include <crosswarp/queue.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/device_copy.hpp"
#include "core/queue_state.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace {

using backend::Place;
using backend::Transfer;
using core::Access;

core::QueueState& state_of(const Queue& queue) { return Access::state(queue, "queue"); }
core::EventState& state_of(const Event& event) { return Access::state(event, "event"); }

void check_sizes(std::string_view operation, std::size_t from_bytes, std::size_t to_bytes,
                 std::size_t element_size) {
  if (from_bytes == to_bytes) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{}: the source has {}, but the destination has {}", operation,
                          core::spell_count(from_bytes / element_size, "element"),
                          to_bytes / element_size));
}

bool overlap(const AnyBuffer& first, const AnyBuffer& second) {
  return core::share_allocation(first, second) &&
         first.native_offset() < second.native_offset() + second.size_bytes() &&
         second.native_offset() < first.native_offset() + first.size_bytes();
}

/// The shortest pattern that a backend can repeat to give `value`, or else all of `value`.
std::span<const std::byte> shortest_pattern(std::span<const std::byte> value) {
  for (std::size_t size = 1; size <= 16 && value.size() % size == 0; size *= 2) {
    if (std::ranges::equal(value.subspan(size), value.first(value.size() - size))) {
      return value.first(size);
    }
  }
  return value;
}

void fill_by_doubling(backend::Queue& queue, Place start, std::size_t bytes,
                      std::span<const std::byte> pattern) {
  queue.write(start, pattern.data(), pattern.size(), Transfer::blocking);
  for (std::size_t filled = pattern.size(); filled < bytes; filled *= 2) {
    queue.copy(start, {start.memory, start.offset + filled}, std::min(filled, bytes - filled));
  }
}

}  // namespace

Queue::Queue(const Device& device) {
  core::DeviceState& state = Access::state(device);
  state_ =
      core::QueueState::open(state, state.guarded([&] { return state.backend().create_queue(); }));
}

Queue Queue::borrow(const Device& device, void* native) {
  core::DeviceState& state = Access::state(device);
  return Access::handle<Queue>(core::QueueState::open(
      state, state.guarded([&] { return state.backend().borrow_queue(native); })));
}

Device Queue::device() const { return Access::handle(state_of(*this).device()); }

void* Queue::native() const {
  return state_of(*this).submit([](backend::Queue& queue) { return queue.native(); });
}

void Queue::write_bytes(const AnyBuffer& to, const void* from, std::size_t count,
                        std::size_t element_size) const {
  check_sizes("write", count * element_size, to.size_bytes(), element_size);
  state_of(*this).submit([&](backend::Queue& queue) {
    const Place place = state_->use(to, "write");
    if (count != 0) queue.write(place, from, to.size_bytes(), Transfer::blocking);
  });
}

void Queue::read_bytes(const AnyBuffer& from, void* to, std::size_t count,
                       std::size_t element_size) const {
  check_sizes("read", from.size_bytes(), count * element_size, element_size);
  state_of(*this).submit([&](backend::Queue& queue) {
    const Place place = state_->use(from, "read");
    if (count != 0) queue.read(place, to, from.size_bytes(), Transfer::blocking);
  });
  finish();
}

void Queue::write_pinned(const AnyBuffer& to, const detail::AnyHostBuffer& from,
                         std::size_t element_size) const {
  check_sizes("write_async", from.size_bytes(), to.size_bytes(), element_size);
  state_of(*this).submit([&](backend::Queue& queue) {
    const Place place = state_->use(to, "write_async");
    if (to.empty()) return;
    state_->hold(*Access::allocation(from));
    queue.write(place, Access::data(from), to.size_bytes(), Transfer::asynchronous);
  });
}

void Queue::read_pinned(const AnyBuffer& from, const detail::AnyHostBuffer& to,
                        std::size_t element_size) const {
  check_sizes("read_async", from.size_bytes(), to.size_bytes(), element_size);
  state_of(*this).submit([&](backend::Queue& queue) {
    const Place place = state_->use(from, "read_async");
    if (to.empty()) return;
    state_->hold(*Access::allocation(to));
    queue.read(place, Access::data(to), to.size_bytes(), Transfer::asynchronous);
  });
}

void Queue::copy_bytes(const AnyBuffer& from, const AnyBuffer& to, std::size_t element_size) const {
  check_sizes("copy", from.size_bytes(), to.size_bytes(), element_size);
  const bool in_place = overlap(from, to);
  if (in_place && from.native_offset() != to.native_offset()) {
    throw Error(ErrorCode::invalid_argument, "copy: the source and the destination overlap");
  }
  core::QueueState& state = state_of(*this);
  if (!to.empty() && !in_place && (from.device() != device() || to.device() != device())) {
    return core::copy_between_devices(*this, from, to);
  }
  state.submit([&](backend::Queue& queue) {
    if (to.empty() || in_place) return;
    queue.copy(state.use(from, "copy"), state.use(to, "copy"), to.size_bytes());
  });
}

void Queue::fill_bytes(const AnyBuffer& buffer, const void* value, std::size_t element_size) const {
  const auto pattern = shortest_pattern({static_cast<const std::byte*>(value), element_size});
  const bool is_native = std::has_single_bit(pattern.size()) && pattern.size() <= 16 &&
                         buffer.native_offset() % pattern.size() == 0;
  state_of(*this).submit([&](backend::Queue& queue) {
    const Place place = state_->use(buffer, "fill");
    if (buffer.empty()) return;
    if (is_native) return queue.fill(place, buffer.size_bytes(), pattern);
    fill_by_doubling(queue, place, buffer.size_bytes(), pattern);
  });
}

AnyBuffer Queue::scratch_bytes(std::size_t count, std::size_t element_size) const {
  core::QueueState& state = state_of(*this);
  if (core::Recording* recording = core::Recording::of(state)) {
    return recording->scratch(count, element_size);
  }
  return core::allocate_buffer(state.device(), count, element_size, &state);
}

void Queue::finish() const { state_of(*this).finish(); }

Event Queue::record() const {
  auto event = std::make_shared<core::EventState>();
  event->queue = std::static_pointer_cast<core::QueueState>(state_of(*this).shared_from_this());
  state_->submit([&](backend::Queue& queue) {
    event->event = queue.record(true);
    event->follows_messages = state_->expects_messages();
  });
  return Access::handle<Event>(std::move(event));
}

void Queue::wait(const Event& event) const {
  const core::EventState& awaited = state_of(event);
  core::QueueState& state = state_of(*this);
  if (core::Recording::of(state) != nullptr) core::refuse_capture("wait");
  if (awaited.queue.get() == &state) return;
  if (state.submit([&](backend::Queue& queue) { return queue.wait(awaited.event); })) return;
  awaited.queue->device().guarded([&] { awaited.event->wait(); });
}

bool Event::done() const {
  return state_of(*this).queue->device().guarded([&] { return state_->event->done(); });
}

void Event::wait() const {
  core::QueueState& queue = *state_of(*this).queue;
  if (core::Recording::of(queue) != nullptr) core::refuse_capture("Event::wait");
  queue.device().guarded([&] { state_->event->wait(); });
  if (!state_->follows_messages) return;
  // The message buffer can be read only while no kernel writes to it.
  queue.finish();
  state_->follows_messages = false;
}

double Event::milliseconds_since(const Event& start) const {
  core::DeviceState& device = state_of(*this).queue->device();
  const core::DeviceState& other = state_of(start).queue->device();
  if (&device != &other) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("milliseconds_since: one event is of {}, but the other is of {}",
                            device.info().id, other.info().id));
  }
  start.wait();
  wait();
  return device.guarded([&] { return state_->event->milliseconds_since(*start.state_->event); });
}

void core::vendor_gemm(const Queue& queue, backend::Gemm gemm, const AnyBuffer& a,
                       const AnyBuffer& b, const AnyBuffer& c) {
  QueueState& state = state_of(queue);
  if (const VendorBlas& blas = state.device().blas(); blas.name.empty()) {
    throw Error(ErrorCode::unsupported, fmt::format("gemm: {} has no vendor library: {}",
                                                    state.device().title(), blas.reason));
  }
  state.submit([&](backend::Queue& backend_queue) {
    gemm.a.place = state.use(a, "gemm");
    gemm.b.place = state.use(b, "gemm");
    gemm.c.place = state.use(c, "gemm");
    state.device().backend().check_gemm(gemm);
    backend_queue.gemm(gemm);
  });
}

}  // namespace crosswarp
