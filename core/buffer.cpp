// Buffers: allocating, borrowing and slicing them.
#include <fmt/core.h>

#include <limits>

#include "core/allocation.hpp"
#include "core/device_state.hpp"
#include "core/idle_memory.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

std::size_t bytes_for(std::size_t count, std::size_t element_size) {
  if (count <= std::numeric_limits<std::ptrdiff_t>::max() / element_size) {
    return count * element_size;
  }
  throw Error(ErrorCode::out_of_memory,
              fmt::format("cannot allocate {} elements of {}: no memory is that large", count,
                          spell_count(element_size, "byte")));
}

void check_slice(std::size_t offset, std::size_t count, std::size_t size) {
  if (offset <= size && count <= size - offset) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("slice({}, {}) lies outside a buffer of {}", offset, count,
                          spell_count(size, "element")));
}

std::uint64_t address_or_offset(const AnyBuffer& buffer) {
  const backend::Place place = place_of(buffer);
  return place.memory != nullptr ? place.memory->address + place.offset : 0;
}

}  // namespace

Allocation::Allocation(DeviceState& device, MemoryPool::Block block)
    : device(device), memory_(std::move(block.memory)), pooled_capacity_(block.capacity) {
  uses.inherit(std::move(block.uses));
  if (memory_->holds_variables) memory_->holds_variables = memory_->is_exposed = false;
}

Allocation::~Allocation() {
  if (pooled_capacity_ != 0) {
    device.pool().release({std::move(memory_), pooled_capacity_, uses.take()});
  } else {
    device.pool().retire(std::move(memory_), uses.take());
  }
}

AnyBuffer allocate_buffer(DeviceState& device, std::size_t count, std::size_t element_size,
                          const Timeline* sole_user) {
  const std::size_t bytes = bytes_for(count, element_size);
  auto block = device.guarded([&] { return device.pool().allocate(bytes, sole_user); });
  block.memory->renew(bytes);
  return Access::buffer(std::make_shared<Allocation>(device, std::move(block)), bytes);
}

bool share_allocation(const AnyBuffer& first, const AnyBuffer& second) {
  const Allocation* allocation = Access::allocation(first);
  return allocation != nullptr && allocation == Access::allocation(second);
}

std::size_t alignment_of(const AnyBuffer& buffer) {
  const std::uint64_t bits = address_or_offset(buffer) | 256;
  return bits & -bits;
}

}  // namespace core

AnyBuffer::AnyBuffer(const Device& device, std::size_t count, std::size_t element_size)
    : AnyBuffer(core::allocate_buffer(core::Access::state(device), count, element_size)) {}

AnyBuffer::AnyBuffer(const Device& device, void* native, std::size_t count,
                     std::size_t element_size)
    : bytes_(core::bytes_for(count, element_size)) {
  if (native == nullptr && count != 0) {
    throw Error(ErrorCode::invalid_argument, "Buffer::borrow: the memory is null");
  }
  core::DeviceState& state = core::Access::state(device);
  if (count == 0) {
    *this = core::allocate_buffer(state, 0, 1);
    return;
  }
  auto memory = state.guarded([&] {
    state.pool().poll();
    return state.backend().borrow_memory(native, bytes_);
  });
  allocation_ = std::make_shared<core::Allocation>(state, std::move(memory));
}

Device AnyBuffer::device() const {
  if (allocation_) return core::Access::handle(allocation_->device);
  throw Error(ErrorCode::invalid_argument, "a default-constructed buffer has no device");
}

std::uint64_t AnyBuffer::address() const {
  if (!allocation_) return 0;
  const core::DeviceState& device = allocation_->device;
  if (!device.backend().capabilities.device_addresses) {
    throw Error(
        ErrorCode::unsupported,
        fmt::format("pointers inside data need device_addresses, which {} lacks", device.title()));
  }
  if (allocation_->exposed_memory().address == 0) {
    throw Error(ErrorCode::unsupported, "this borrowed buffer has no device address");
  }
  return core::address_or_offset(*this);
}

void* AnyBuffer::native() const {
  return allocation_ ? allocation_->exposed_memory().native : nullptr;
}

AnyBuffer AnyBuffer::sliced(std::size_t offset, std::size_t count, std::size_t element_size) const {
  core::check_slice(offset, count, size_bytes() / element_size);
  AnyBuffer slice = *this;
  slice.offset_ += offset * element_size;
  slice.bytes_ = count * element_size;
  return slice;
}

void AnyBuffer::check_view(std::size_t element_size, std::size_t alignment) const {
  if (size_bytes() % element_size != 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("as: the buffer's {} bytes are no whole number of {}-byte elements",
                            size_bytes(), element_size));
  }
  if (core::address_or_offset(*this) % alignment != 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("as: the elements must be aligned to {} bytes, but the buffer is "
                            "aligned to {}",
                            alignment, core::alignment_of(*this)));
  }
}

detail::AnyHostBuffer::AnyHostBuffer(const Device& device, std::size_t count,
                                     std::size_t element_size)
    : bytes_(core::bytes_for(count, element_size)) {
  if (count == 0) return;
  core::DeviceState& state = core::Access::state(device);
  auto memory = state.guarded([&] {
    state.pool().poll();
    return core::retrying_with_room([&] { return state.backend().allocate_pinned(bytes_); });
  });
  data_ = memory->native;
  allocation_ = std::make_shared<core::Allocation>(state, std::move(memory));
}

detail::AnyHostBuffer detail::AnyHostBuffer::sliced(std::size_t offset, std::size_t count,
                                                    std::size_t element_size) const {
  core::check_slice(offset, count, size_bytes() / element_size);
  AnyHostBuffer slice = *this;
  slice.data_ = static_cast<std::byte*>(data_) + offset * element_size;
  slice.bytes_ = count * element_size;
  return slice;
}

}  // namespace crosswarp
