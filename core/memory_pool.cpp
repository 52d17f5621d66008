// Reusing blocks of device memory.
//
// Whatever the pool lets go of is destroyed after its lock is released: drivers are slow to free,
// and a program that is destroyed gives its variables back to the pool.
#include "core/memory_pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/idle_memory.hpp"
#include "core/process.hpp"
#include "core/wording.hpp"

namespace crosswarp::core {
namespace {

/// Real kernels read just past the end of a buffer and drop the value.
constexpr std::size_t end_padding = 256;
/// A host that allocates in a loop and never waits may run this far ahead of the device.
constexpr std::size_t most_waiting = 1024;

std::atomic<MemoryPool*> newest_pool;

std::size_t capacity_for(std::size_t bytes) {
  const std::size_t granule = bytes < (16 << 20) ? 512 : 2 << 20;
  return (bytes + end_padding + granule - 1) / granule * granule;
}

bool fits(std::size_t capacity, std::size_t wanted) {
  return capacity >= wanted && capacity <= wanted + wanted / 8;
}

bool done_but_for(const std::vector<Use>& uses, const Timeline* excepted) {
  return std::ranges::all_of(
      uses, [&](const Use& use) { return use.timeline.get() == excepted || use.done(); });
}

}  // namespace

MemoryPool::MemoryPool(backend::Device& device) : device_(device) {
  while (!newest_pool.compare_exchange_weak(older_, this)) continue;
}

MemoryPool::Block MemoryPool::allocate(std::size_t bytes, const Timeline* sole_user) {
  const std::size_t largest = device_.limits.max_allocation_bytes;
  if (bytes > largest) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("cannot allocate {} on {}: the largest allocation is {}",
                            spell_bytes(bytes), device_.info.id, spell_bytes(largest)));
  }
  const std::size_t capacity = std::min(capacity_for(bytes), largest);
  if (Block block = reuse(capacity, sole_user); block.memory) return block;

  too_much_waits() ? drain() : poll();
  if (Block block = reuse(capacity, sole_user); block.memory) return block;
  if (Block block = allocate_fresh(capacity); block.memory) return block;

  drain();
  if (Block block = reuse(capacity, sole_user); block.memory) return block;
  release_idle_memory();
  if (Block block = allocate_fresh(capacity); block.memory) return block;
  throw Error(ErrorCode::out_of_memory,
              fmt::format("cannot allocate {} on {}: it is out of memory, with {} of {} in buffers",
                          spell_bytes(bytes), device_.info.id, spell_bytes(use().live_bytes),
                          spell_bytes(device_.info.memory_bytes)));
}

MemoryPool::Block MemoryPool::reuse(std::size_t capacity, const Timeline* sole_user) {
  const std::lock_guard lock(mutex_);
  if (sole_user != nullptr) {
    const auto found = std::ranges::find_if(waiting_, [&](const Waiting& waiting) {
      return fits(waiting.block.capacity, capacity) && done_but_for(waiting.block.uses, sole_user);
    });
    if (found != waiting_.end()) {
      Block block = std::move(found->block);
      waiting_.erase(found);
      return block;
    }
  }
  const auto found = idle_.lower_bound(capacity);
  if (found == idle_.end() || !fits(found->first, capacity)) return {};
  Block block{std::move(found->second), found->first};
  idle_.erase(found);
  idle_bytes_ -= block.capacity;
  return block;
}

/// Gives no memory if the device has none left.
MemoryPool::Block MemoryPool::allocate_fresh(std::size_t capacity) {
  {
    // Hosts, and OpenCL drivers, grant more than they have and fail when it is touched.
    const std::lock_guard lock(mutex_);
    if (total_bytes_ + capacity > device_.info.memory_bytes) return {};
  }
  try {
    Block block{device_.allocate(capacity), capacity};
    const std::lock_guard lock(mutex_);
    total_bytes_ += capacity;
    return block;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    return {};
  }
}

void MemoryPool::release(Block block) noexcept {
  if (in_forked_child()) return dispose(std::move(block.memory));
  if (!done_but_for(block.uses, nullptr)) return add_waiting({std::move(block), nullptr});
  {
    const std::lock_guard lock(mutex_);
    idle_.emplace(block.capacity, std::move(block.memory));
    idle_bytes_ += block.capacity;
  }
  shrink_to(device_.info.memory_bytes / 4);
}

void MemoryPool::retire(std::shared_ptr<void> object, std::vector<Use> uses) noexcept {
  if (in_forked_child() || done_but_for(uses, nullptr)) return dispose(std::move(object));
  add_waiting({{nullptr, 0, std::move(uses)}, std::move(object)});
}

void MemoryPool::add_waiting(Waiting waiting) noexcept {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(waiting));
  any_waiting_ = true;
}

void MemoryPool::sweep() noexcept {
  if (!any_waiting_) return;
  std::vector<Waiting> freed;
  {
    const std::lock_guard lock(mutex_);
    const auto first_freed = std::partition(waiting_.begin(), waiting_.end(), [](Waiting& waiting) {
      return !done_but_for(waiting.block.uses, nullptr);
    });
    freed.assign(std::move_iterator(first_freed), std::move_iterator(waiting_.end()));
    waiting_.erase(first_freed, waiting_.end());
    any_waiting_ = !waiting_.empty();
  }
  for (Waiting& waiting : freed) {
    waiting.object ? dispose(std::move(waiting.object)) : release(std::move(waiting.block));
  }
}

/// The last use on each queue that anything waits for.
std::vector<Use> MemoryPool::awaited_uses() {
  const std::lock_guard lock(mutex_);
  std::vector<Use> latest;
  for (const Waiting& waiting : waiting_) {
    for (const Use& use : waiting.block.uses) {
      if (use.done()) continue;
      const auto known = std::ranges::find(latest, use.timeline, &Use::timeline);
      if (known == latest.end()) {
        latest.push_back(use);
      } else {
        known->epoch = std::max(known->epoch, use.epoch);
      }
    }
  }
  return latest;
}

bool MemoryPool::too_much_waits() {
  sweep();
  const std::lock_guard lock(mutex_);
  std::size_t bytes = 0;
  for (const Waiting& waiting : waiting_) bytes += waiting.block.capacity;
  return waiting_.size() >= most_waiting || bytes > device_.info.memory_bytes / 8;
}

void MemoryPool::poll() noexcept {
  for (const Use& use : awaited_uses()) use.timeline->poll(use.epoch);
  sweep();
}

void MemoryPool::drain() noexcept {
  for (const Use& use : awaited_uses()) use.timeline->drain();
  sweep();
}

bool MemoryPool::shrink_to(std::size_t bytes) noexcept {
  for (bool shrank = false;; shrank = true) {
    std::unique_lock lock(mutex_);
    if (idle_bytes_ <= bytes) return shrank;
    auto largest = idle_.extract(std::prev(idle_.end()));
    idle_bytes_ -= largest.key();
    total_bytes_ -= largest.key();
    lock.unlock();
    dispose(std::move(largest.mapped()));
  }
}

bool MemoryPool::trim() noexcept { return shrink_to(0); }

bool release_idle_memory() noexcept {
  bool released = false;
  for (MemoryPool* pool = newest_pool; pool != nullptr; pool = pool->older_)
    released |= pool->trim();
  return released;
}

MemoryUse MemoryPool::use() {
  const std::lock_guard lock(mutex_);
  return {total_bytes_ - idle_bytes_, idle_bytes_};
}

}  // namespace crosswarp::core
