// Streams a buffer through pinned memory, unless the host can reach it in place.
#include "mpi/staging.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosswarp::mpi_core {

void Staging::prepare(std::string_view operation, const Queue& queue, const AnyBuffer& buffer) {
  const Device device = queue.device();
  if (!buffer.empty() && buffer.device() != device) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: the buffer is on {}, but the queue is on {}", operation,
                            buffer.device().id(), device.id()));
  }
  queue.finish();
  if (device.capabilities().host_memory || device_ == device) return;
  pinned_ = {device, 2 * piece_bytes};
  device_ = device;
}

void Staging::stream(const Queue& queue, const Buffer<const std::byte>& from,
                     const Buffer<std::byte>& to, const Exchange& exchange) const {
  const Buffer<const std::byte> buffer = from.empty() ? to : from;
  const std::size_t bytes = buffer.size();
  const auto size_at = [&](std::size_t offset) { return std::min(piece_bytes, bytes - offset); };
  if (bytes == 0) return;
  if (queue.device().capabilities().host_memory) {
    std::byte* const start = static_cast<std::byte*>(buffer.native()) + buffer.native_offset();
    for (std::size_t at = 0; at < bytes; at += piece_bytes) exchange({start + at, size_at(at)});
    return;
  }

  const auto slot_at = [&](std::size_t offset) {
    return pinned_.slice(offset % pinned_.size(), size_at(offset));
  };
  // The event also follows the upload of what the slot held before.
  const auto fetch = [&](std::size_t offset) {
    if (!from.empty()) queue.read_async(from.slice(offset, size_at(offset)), slot_at(offset));
    return queue.record();
  };
  Event next = fetch(0);
  for (std::size_t at = 0; at < bytes; at += piece_bytes) {
    const Event ready = next;
    if (at + piece_bytes < bytes) next = fetch(at + piece_bytes);
    ready.wait();
    const HostBuffer<std::byte> slot = slot_at(at);
    exchange({slot.data(), slot.size()});
    if (!to.empty()) queue.write_async(to.slice(at, slot.size()), slot);
  }
  queue.finish();
}

}  // namespace crosswarp::mpi_core
