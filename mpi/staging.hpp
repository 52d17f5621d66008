// Showing a buffer to MPI as host memory, a piece at a time.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/queue.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

namespace crosswarp::mpi_core {

/// The same on every rank, since each piece is a message. It also keeps MPI's counts within an int.
inline constexpr std::size_t piece_bytes = 2 << 20;

/// Two pieces of pinned memory, so that one crosses the bus while MPI has the other. A device that
/// works in host memory needs none.
class Staging {
 public:
  using Exchange = std::function<void(std::span<std::byte> piece)>;

  /// Does all that is likely to fail, so that other ranks can hear of it: checks the buffer's
  /// device, waits for the queue and allocates.
  void prepare(std::string_view operation, const Queue& queue, const AnyBuffer& buffer);

  /// After `prepare`, calls `exchange` with each piece. The piece holds the elements of `from`
  /// unless that is empty, and goes to `to` unless that is. If neither is, they are one buffer.
  void stream(const Queue& queue, const Buffer<const std::byte>& from, const Buffer<std::byte>& to,
              const Exchange& exchange) const;

 private:
  std::optional<Device> device_;
  HostBuffer<std::byte> pinned_;
};

}  // namespace crosswarp::mpi_core
