// Moving an array between the host and the devices.
#include "core/array_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/allocation.hpp"
#include "core/device_state.hpp"
#include "core/queue_state.hpp"
#include "core/recording.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

/// The host's copy is a buffer of this device, and so has the padding and the lifetime of any.
Device host_device() {
  static const Device device = Device::select("cpu");
  return device;
}

/// The device whose copy serves `device`.
Device keeper_for(const Device& device) {
  return device.capabilities().host_memory ? host_device() : device;
}

std::span<std::byte> span_of_host_memory(const Buffer<std::byte>& memory) {
  return {static_cast<std::byte*>(memory.native()) + memory.native_offset(), memory.size()};
}

/// Host memory as a buffer of another device, which keeps it alive until its work is done.
Buffer<std::byte> view_of_host_memory(const Buffer<std::byte>& memory, const Device& device) {
  if (memory.empty()) return {device, 0};
  DeviceState& state = Access::state(device);
  auto borrowed = state.guarded([&] {
    return state.backend().borrow_memory(span_of_host_memory(memory).data(), memory.size());
  });
  std::shared_ptr<backend::Memory> owning(borrowed.release(),
                                          [memory](backend::Memory* view) { delete view; });
  return Access::typed<std::byte>(
      Access::buffer(std::make_shared<Allocation>(state, std::move(owning)), memory.size()));
}

std::size_t bytes_of_shape(const Shape& shape, std::size_t element_size) {
  if (std::ranges::count(shape.extents, 0) != 0) return 0;
  std::ptrdiff_t bytes = static_cast<std::ptrdiff_t>(element_size);
  for (const std::size_t extent : shape.extents) {
    if (!__builtin_mul_overflow(bytes, extent, &bytes)) continue;
    throw Error(ErrorCode::out_of_memory,
                fmt::format("an array of shape ({}) with elements of {} fits in no memory",
                            fmt::join(shape.extents, ", "), spell_count(element_size, "byte")));
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace

ArrayState::ArrayState(const Shape& shape, std::size_t element_size)
    : element_size_(element_size),
      shape_(shape.extents),
      bytes_(bytes_of_shape(shape, element_size)) {}

std::vector<std::size_t> ArrayState::shape() {
  const std::lock_guard lock(mutex_);
  return shape_;
}

std::size_t ArrayState::size() {
  const std::lock_guard lock(mutex_);
  return bytes_ / element_size_;
}

std::size_t ArrayState::transfers() {
  const std::lock_guard lock(mutex_);
  return transfers_;
}

ArrayState::Copy* ArrayState::find(const Device& device) {
  const auto copy = std::ranges::find(copies_, keeper_for(device), &Copy::device);
  return copy == copies_.end() ? nullptr : &*copy;
}

ArrayState::Copy& ArrayState::allocated_copy(const Device& device) {
  if (Copy* const copy = find(device)) return *copy;
  const Device keeper = keeper_for(device);
  return copies_.emplace_back(Copy{keeper, Buffer<std::byte>(keeper, bytes_)});
}

Buffer<std::byte> ArrayState::elements(Copy& copy, const Device& device) const {
  if (device == copy.device) return copy.memory.slice(0, bytes_);
  auto view = std::ranges::find(copy.views, device, &AnyBuffer::device);
  if (view == copy.views.end()) {
    view = copy.views.insert(view, view_of_host_memory(copy.memory, device));
  }
  return view->slice(0, bytes_);
}

void ArrayState::make_newest(const Copy& newest) {
  for (Copy& copy : copies_) copy.current = &copy == &newest;
  all_zeros_ = bytes_ == 0;
}

ArrayState::Copy& ArrayState::current_host_copy() {
  Copy& host = allocated_copy(host_device());
  host.order.admit_host(!host.current);
  if (host.current) return host;
  const std::span<std::byte> to = span_of_host_memory(elements(host, host.device));
  if (all_zeros_) {
    std::ranges::fill(to, std::byte{});
  } else {
    Copy& source = *std::ranges::find(copies_, true, &Copy::current);
    const std::optional<Queue> last = source.order.last_queue();
    const Queue queue = last ? *last : Queue(source.device);
    source.order.admit(queue, false);
    queue.read(elements(source, source.device), to);
    ++transfers_;
  }
  host.current = true;
  return host;
}

Buffer<std::byte> ArrayState::reserve(const Device& device) {
  const std::lock_guard lock(mutex_);
  return elements(allocated_copy(device), device);
}

Buffer<std::byte> ArrayState::acquire(const Queue& queue, Intent intent) {
  if (Recording::of(Access::state(queue, "queue")) == nullptr) return acquire_now(queue, intent);
  Buffer<std::byte> captured = reserve(queue.device());
  // A run may still fail after this array's turn, and must not have cost it its elements by then.
  if (intent == Intent::overwrite) intent = Intent::modify;
  before_each_run(queue, [self = shared_from_this(), captured, intent](const Queue& running) {
    const Buffer<std::byte> memory = self->reserve(running.device());
    if (memory.size() != captured.size() ||
        !(memory.empty() || share_allocation(memory, captured))) {
      throw Error(ErrorCode::invalid_argument,
                  "run: an array of the graph has changed its size; capture the graph again");
    }
    self->acquire(running, intent);
  });
  return captured;
}

Buffer<std::byte> ArrayState::acquire_now(const Queue& queue, Intent intent) {
  const Device device = queue.device();
  const std::lock_guard lock(mutex_);
  Copy& copy = allocated_copy(device);
  Buffer<std::byte> buffer = elements(copy, device);
  if (!copy.current && intent != Intent::overwrite) {
    if (all_zeros_) {
      copy.order.admit(queue, true);
      queue.fill(buffer, std::byte{});
    } else if (Copy& host = current_host_copy(); &host != &copy) {
      copy.order.admit(queue, true);
      queue.write(buffer, span_of_host_memory(elements(host, host.device)));
      ++transfers_;
    }
    copy.current = true;
  }
  copy.order.admit(queue, intent != Intent::read);
  if (intent != Intent::read) make_newest(copy);
  copies_.splice(copies_.begin(), copies_, std::ranges::find(copies_, copy.device, &Copy::device));
  return buffer;
}

std::span<std::byte> ArrayState::acquire_host(Intent intent) {
  const std::lock_guard lock(mutex_);
  Copy& host = intent == Intent::overwrite ? allocated_copy(host_device()) : current_host_copy();
  if (intent != Intent::read) {
    host.order.admit_host(true);
    make_newest(host);
  }
  return span_of_host_memory(elements(host, host.device));
}

void ArrayState::grow(Copy& copy, std::size_t bytes) {
  copy.order.admit_host(true);
  const bool moves = copy.memory.size() < bytes;
  const Buffer<std::byte> memory = moves ? Buffer<std::byte>(copy.device, bytes) : copy.memory;
  const Buffer<std::byte> kept = memory.slice(0, bytes_);
  const Buffer<std::byte> added = memory.slice(bytes_, bytes - bytes_);
  const Queue queue(copy.device);
  if (moves) queue.copy(copy.memory.slice(0, bytes_), kept);
  queue.fill(added, std::byte{});
  queue.finish();
  copy.memory = memory;
  if (moves) copy.views.clear();
}

void ArrayState::reshape(const Shape& shape) {
  const std::size_t bytes = bytes_of_shape(shape, element_size_);
  std::vector<std::size_t> extents = shape.extents;
  const std::lock_guard lock(mutex_);
  if (bytes > bytes_) {
    for (Copy& copy : copies_) {
      if (all_zeros_) copy.current = false;
      if (copy.current) grow(copy, bytes);
    }
    copies_.remove_if([&](const Copy& copy) { return copy.memory.size() < bytes; });
  }
  all_zeros_ = all_zeros_ || bytes == 0;
  bytes_ = bytes;
  shape_ = std::move(extents);
}

Device ArrayState::home() {
  const std::lock_guard lock(mutex_);
  for (const Copy& copy : copies_) {
    if (copy.current && copy.device != host_device()) return copy.device;
  }
  const Copy* const host = find(host_device());
  const std::optional<Queue> last = host != nullptr ? host->order.last_queue() : std::nullopt;
  return last ? last->device() : host_device();
}

bool ArrayState::is_current_on(const Device& device) {
  const std::lock_guard lock(mutex_);
  const Copy* const copy = find(device);
  return all_zeros_ || (copy != nullptr && copy->current);
}

std::optional<Queue> ArrayState::last_queue_on(const Device& device) {
  const std::lock_guard lock(mutex_);
  const Copy* const copy = find(device);
  std::optional<Queue> last = copy != nullptr ? copy->order.last_queue() : std::nullopt;
  return last && last->device() == device ? last : std::nullopt;
}

Queue queue_near(std::span<ArrayState* const> arrays) {
  Device best = host_device();
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (ArrayState* const candidate : arrays) {
    const Device device = candidate->home();
    std::size_t cost = device.capabilities().host_memory ? 1 : 0;
    for (ArrayState* const array : arrays) cost += array->is_current_on(device) ? 0 : 2;
    if (cost < least) best = device;
    least = std::min(least, cost);
  }
  for (ArrayState* const array : arrays) {
    if (const auto queue = array->last_queue_on(best)) return *queue;
  }
  return Queue(best);
}

}  // namespace core

AnyArray::AnyArray(const Shape& shape, std::size_t element_size)
    : state_(std::make_shared<core::ArrayState>(shape, element_size)) {}

std::vector<std::size_t> AnyArray::shape() const { return core::state_of_array(*this).shape(); }
std::size_t AnyArray::size() const { return core::state_of_array(*this).size(); }
std::size_t AnyArray::transfers() const { return core::state_of_array(*this).transfers(); }
void AnyArray::reshape(const Shape& shape) const { core::state_of_array(*this).reshape(shape); }

std::span<std::byte> AnyArray::host_bytes(bool for_writing) const {
  return core::state_of_array(*this).acquire_host(for_writing ? core::Intent::modify
                                                              : core::Intent::read);
}

Buffer<std::byte> AnyArray::device_bytes(const Queue& queue, bool for_writing) const {
  return core::state_of_array(*this).acquire(
      queue, for_writing ? core::Intent::modify : core::Intent::read);
}

Argument::Argument(const AnyArray& array, Scalar scalar, std::size_t element_size)
    : fields_{.kind = Kind::array,
              .scalar = scalar,
              .size = element_size,
              .object = &core::state_of_array(array)} {}

}  // namespace crosswarp
