// The way from one device's memory to another's: in one transfer, or in pieces through the host.
#include "core/device_copy.hpp"

#include <algorithm>

#include "core/queue_state.hpp"

namespace crosswarp::core {
namespace {

/// Queues the copy as one transfer, if the queue's driver reaches both buffers.
bool copy_directly(const Queue& handle, const AnyBuffer& from, const AnyBuffer& to) {
  QueueState& queue = Access::state(handle, "queue");
  const backend::Device& own = queue.device().backend();
  Allocation& source = *Access::allocation(from);
  Allocation& destination = *Access::allocation(to);
  const auto is_reached = [&](const Allocation& memory) {
    return &memory.device == &queue.device() || own.reaches(memory.device.backend());
  };
  const auto is_on_host = [](const Allocation& memory) {
    return memory.device.backend().capabilities.host_memory;
  };
  if (!(is_reached(source) && (is_reached(destination) || is_on_host(destination))) &&
      !(is_on_host(source) && is_reached(destination))) {
    return false;
  }

  const auto on_host = [](const AnyBuffer& buffer) {
    return static_cast<std::byte*>(buffer.native()) + buffer.native_offset();
  };
  constexpr auto later = backend::Transfer::asynchronous;
  const std::size_t bytes = to.size_bytes();
  queue.submit([&](backend::Queue& driver) {
    queue.hold(source);
    queue.hold(destination);
    if (!is_reached(source)) return driver.write(place_of(to), on_host(from), bytes, later);
    if (!is_reached(destination)) return driver.read(place_of(from), on_host(to), bytes, later);
    driver.copy(place_of(from), place_of(to), bytes);
  });
  return true;
}

void copy_through_host(const Queue& reader, const AnyBuffer& from, const Queue& writer,
                       const AnyBuffer& to) {
  // Large enough to hide a transfer's latency, and small enough to stay in the host's cache.
  constexpr std::size_t piece_bytes = 4 << 20;
  const std::size_t bytes = to.size_bytes();
  const auto piece = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes, piece_bytes));
  QueueState& source = Access::state(reader, "queue");
  QueueState& destination = Access::state(writer, "queue");
  for (std::size_t done = 0; done < bytes; done += piece_bytes) {
    const std::size_t count = std::min(piece_bytes, bytes - done);
    source.submit([&](backend::Queue& driver) {
      driver.read(source.use(Access::slice(from, done, count), "copy"), piece.get(), count,
                  backend::Transfer::blocking);
    });
    destination.submit([&](backend::Queue& driver) {
      driver.write(destination.use(Access::slice(to, done, count), "copy"), piece.get(), count,
                   backend::Transfer::blocking);
    });
  }
}

}  // namespace

void copy_between_devices(const Queue& queue, const AnyBuffer& from, const AnyBuffer& to) {
  QueueState& state = Access::state(queue, "queue");
  if (Recording::of(state) != nullptr) refuse_capture("a copy between devices");
  for (const AnyBuffer* buffer : {&from, &to}) Access::allocation(*buffer)->device.guarded([] {});
  if (copy_directly(queue, from, to)) return;

  // Queues of the other devices do the work, while this one has none.
  state.submit([](backend::Queue& driver) { driver.finish(); });
  const auto queue_for = [&](const AnyBuffer& buffer) {
    return buffer.device() == queue.device() ? queue : Queue(buffer.device());
  };
  const Queue reader = queue_for(from);
  const Queue writer = queue_for(to);
  if (!copy_directly(writer, from, to) && !copy_directly(reader, from, to)) {
    copy_through_host(reader, from, writer, to);
  }
  for (const Queue* helper : {&reader, &writer}) {
    if (helper->device() != queue.device()) helper->finish();
  }
}

}  // namespace crosswarp::core
