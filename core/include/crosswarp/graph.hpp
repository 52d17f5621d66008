// Work that is recorded once and replayed.
#pragma once

#include <crosswarp/device.hpp>

#include <cstddef>
#include <memory>

namespace crosswarp::inline v0 {

/// What Queue::capture recorded, for Queue::run. It keeps its kernels and buffers alive. Numbers
/// and shapes are fixed; each run works on what the buffers hold by then.
class CROSSWARP_API Graph {
 public:
  Graph() = default;

  /// The device whose queues may run it.
  Device device() const;
  /// The launches, transfers and vendor's calls in it. A library call may be several.
  std::size_t size() const;
  /// The CUgraphExec; null where the graph is replayed as a list, or is empty.
  void* native() const;

 private:
  friend core::Access;

  std::shared_ptr<core::GraphState> state_;
};

}  // namespace crosswarp::inline v0
