// The memory behind buffers and host buffers.
#pragma once

#include <crosswarp/buffer.hpp>

#include <cstddef>
#include <memory>

#include "core/access.hpp"
#include "core/backend.hpp"
#include "core/memory_pool.hpp"
#include "core/pending_uses.hpp"

namespace crosswarp::core {

/// Lives as long as a handle does. Its memory then lives on until its pending uses are done.
class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  /// Memory from the device's pool.
  Allocation(DeviceState& device, MemoryPool::Block block);
  /// Memory that is borrowed or pinned.
  Allocation(DeviceState& device, std::shared_ptr<backend::Memory> memory)
      : device(device), memory_(std::move(memory)) {}
  ~Allocation();

  backend::Memory& memory() const { return *memory_; }
  /// The same, for handing its address to the application.
  backend::Memory& exposed_memory() const {
    if (memory_->holds_variables) memory_->is_exposed = true;
    return *memory_;
  }

  DeviceState& device;
  PendingUses uses;

 private:
  std::shared_ptr<backend::Memory> memory_;
  std::size_t pooled_capacity_ = 0;
};

/// A buffer from the pool. See MemoryPool::allocate for `sole_user`.
AnyBuffer allocate_buffer(DeviceState& device, std::size_t count, std::size_t element_size,
                          const Timeline* sole_user = nullptr);

inline backend::Place place_of(const AnyBuffer& buffer) {
  const Allocation* allocation = Access::allocation(buffer);
  return {allocation != nullptr ? &allocation->memory() : nullptr, buffer.native_offset()};
}

}  // namespace crosswarp::core
