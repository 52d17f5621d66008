// An array's copies: which are current, and which queues may still be using each.
#pragma once

#include <crosswarp/array.hpp>

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/access.hpp"
#include "core/access_order.hpp"

namespace crosswarp::core {

enum class Intent : std::uint8_t {
  read,
  modify,
  overwrite  ///< Every element will be written, so a stale copy need not be brought up to date.
};

class ArrayState : public std::enable_shared_from_this<ArrayState> {
 public:
  ArrayState(const Shape& shape, std::size_t element_size);

  std::size_t element_size() const { return element_size_; }
  std::vector<std::size_t> shape();
  std::size_t size();
  std::size_t transfers();
  void reshape(const Shape& shape);

  /// The memory that `acquire` will give on a device. This moves no data and waits for nothing, so
  /// a call can finish its checks before the array changes.
  Buffer<std::byte> reserve(const Device& device);
  /// Readies the copy on the queue's device for the work that is queued next. During a capture
  /// that is left to each run of the graph.
  Buffer<std::byte> acquire(const Queue& queue, Intent intent);
  std::span<std::byte> acquire_host(Intent intent);

  /// The device that was last used of those with a current copy, or else the host's.
  Device home();
  bool is_current_on(const Device& device);
  /// The open queue of that device which last used the array, if any.
  std::optional<Queue> last_queue_on(const Device& device);

 private:
  struct Copy {
    Device device;
    Buffer<std::byte> memory;  ///< All that is allocated, which may be more than the elements.
    bool current = false;
    AccessOrder order;
    /// `memory`, as the other devices that work in host memory see it.
    std::vector<Buffer<std::byte>> views;
  };

  Buffer<std::byte> acquire_now(const Queue& queue, Intent intent);

  // These need the lock.
  Copy* find(const Device& device);
  Copy& allocated_copy(const Device& device);
  Buffer<std::byte> elements(Copy& copy, const Device& device) const;
  Copy& current_host_copy();
  void make_newest(const Copy& copy);
  void grow(Copy& copy, std::size_t bytes);

  const std::size_t element_size_;
  std::mutex mutex_;
  std::vector<std::size_t> shape_;
  std::size_t bytes_;
  std::list<Copy> copies_;  // The one that was used last comes first.
  bool all_zeros_ = true;   // Until the first write, no copy needs another to become current.
  std::size_t transfers_ = 0;
};

inline ArrayState& state_of_array(const AnyArray& array) { return Access::state(array, "array"); }

/// A queue on the device where the fewest of the arrays are stale, and if possible not the host's.
Queue queue_near(std::span<ArrayState* const> arrays);

}  // namespace crosswarp::core
