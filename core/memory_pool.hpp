// A device's memory pool, and the place where dropped things wait for their work to end.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/backend.hpp"
#include "core/pending_uses.hpp"

namespace crosswarp::core {

/// Call none of this under a queue's lock: the pool polls and drains queues.
class MemoryPool {
 public:
  struct Block {
    std::shared_ptr<backend::Memory> memory;
    std::size_t capacity = 0;
    std::vector<Use> uses;
  };

  /// A pool is never destroyed.
  explicit MemoryPool(backend::Device& device);

  /// A padded block that no unfinished work uses, except perhaps that of `sole_user`. Throws Error
  /// (out_of_memory) only after giving back all that it can.
  Block allocate(std::size_t bytes, const Timeline* sole_user = nullptr);
  /// Takes a block back, to hand out once its uses are done.
  void release(Block block) noexcept;
  /// Destroys anything else once its uses are done.
  void retire(std::shared_ptr<void> object, std::vector<Use> uses) noexcept;

  /// Moves on whatever is known to have no use left. Costs one load if nothing waits.
  void sweep() noexcept;
  /// Asks the queues how far they are, then sweeps.
  void poll() noexcept;
  /// Gives all idle blocks back to the driver. Returns whether there were any.
  bool trim() noexcept;
  MemoryUse use();

 private:
  struct Waiting {
    Block block;  ///< Of no memory, if an object waits.
    std::shared_ptr<void> object;
  };

  void add_waiting(Waiting waiting) noexcept;
  Block reuse(std::size_t capacity, const Timeline* sole_user);
  Block allocate_fresh(std::size_t capacity);
  std::vector<Use> awaited_uses();
  bool too_much_waits();
  void drain() noexcept;
  bool shrink_to(std::size_t bytes) noexcept;
  friend bool release_idle_memory() noexcept;

  backend::Device& device_;
  MemoryPool* older_ = nullptr;  // All pools form a list.
  std::mutex mutex_;
  std::multimap<std::size_t, std::shared_ptr<backend::Memory>> idle_;  // By capacity.
  std::vector<Waiting> waiting_;
  std::atomic<bool> any_waiting_ = false;
  std::size_t idle_bytes_ = 0;
  std::size_t total_bytes_ = 0;
};

}  // namespace crosswarp::core
