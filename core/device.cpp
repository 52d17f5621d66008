// An open device, and its handle.
#include <fmt/core.h>

#include "core/access.hpp"
#include "core/allocation.hpp"
#include "core/architectures.hpp"
#include "core/device_state.hpp"
#include "core/idle_memory.hpp"
#include "core/queue_state.hpp"

namespace crosswarp {
namespace core {

std::string DeviceState::title() const { return fmt::format("{} ({})", info().id, info().name); }

void DeviceState::refuse() {
  refuse_forked_child();
  const std::lock_guard lock(mutex_);
  throw Error(ErrorCode::device_lost,
              fmt::format("{} is lost until the process restarts, after: {}", title(), loss_));
}

void DeviceState::latch_loss(const KernelError& error) {
  const std::lock_guard lock(mutex_);
  if (!lost_.exchange(true)) loss_ = error.what();
}

const protocol::Target& DeviceState::target() {
  return guarded([&]() -> const protocol::Target& {
    const std::lock_guard lock(setup_mutex_);
    if (!target_) target_ = retrying_with_room([&] { return device_->target(); });
    return *target_;
  });
}

const VendorBlas& DeviceState::blas() {
  refuse_forked_child();
  std::call_once(blas_loaded_, [&] {
    try {
      blas_.name = device_->load_blas();
    } catch (const Error& error) {
      blas_.reason = error.what();
    }
  });
  return blas_;
}

void DeviceState::initialise(const AnyBuffer& buffer, std::span<const Patch> patches) {
  guarded([&] {
    const std::lock_guard lock(setup_mutex_);
    if (!setup_queue_) setup_queue_ = device_->create_queue();
    const backend::Place start = place_of(buffer);
    const std::byte zero{};
    try {
      if (!buffer.empty()) setup_queue_->fill(start, buffer.size_bytes(), {&zero, 1});
      for (const auto& [offset, bytes] : patches) {
        if (bytes.empty()) continue;
        setup_queue_->write({start.memory, start.offset + offset}, bytes.data(), bytes.size(),
                            backend::Transfer::blocking);
      }
    } catch (const Error& error) {
      // The buffer is about to go back to the pool, which does not know of the fill.
      if (error.code() != ErrorCode::kernel_failed) setup_queue_->finish();
      throw;
    }
    setup_queue_->finish();
  });
}

const Kernel& DeviceState::library_kernel(std::string_view key,
                                          const std::function<Kernel()>& make) {
  refuse_forked_child();
  std::unique_lock lock(mutex_);
  if (const auto found = library_kernels_.find(key); found != library_kernels_.end()) {
    return found->second;
  }
  lock.unlock();
  const Kernel kernel = make();
  const std::lock_guard relock(mutex_);
  return library_kernels_.emplace(key, kernel).first->second;
}

void DeviceState::add_queue(const std::shared_ptr<QueueState>& queue) {
  const std::lock_guard lock(mutex_);
  std::erase_if(queues_, [](const auto& known) { return known.expired(); });
  queues_.push_back(queue);
}

void DeviceState::settle_queues() noexcept {
  std::unique_lock lock(mutex_);
  const auto queues = queues_;
  lock.unlock();
  for (const auto& known : queues) {
    if (const auto queue = known.lock()) queue->settle();
  }
}

const Kernel& library_kernel(const Device& device, std::string_view key,
                             const std::function<Kernel()>& make) {
  return Access::state(device).library_kernel(key, make);
}

const VendorBlas& vendor_blas(const Device& device) { return Access::state(device).blas(); }

}  // namespace core

const DeviceInfo& Device::info() const { return state_->info(); }
const Capabilities& Device::capabilities() const { return state_->backend().capabilities; }
const DeviceLimits& Device::limits() const { return state_->limits(); }

Hardware Device::hardware() const {
  return core::derive_hardware(info(),
                               state_->guarded([&] { return state_->backend().hardware(); }));
}

WarpMode Device::warp_mode() const {
  const protocol::Target& target = state_->target();
  if (target.kind == protocol::TargetKind::cpu) {
    return target.thread_at_a_time ? WarpMode::thread_at_a_time : WarpMode::host_vectors;
  }
  const bool emulated = target.kind == protocol::TargetKind::opencl &&
                        target.flavour == protocol::OpenclFlavour::local_memory;
  return emulated ? WarpMode::local_memory : WarpMode::hardware;
}

MemoryUse Device::memory_use() const {
  core::refuse_forked_child();
  state_->pool().poll();
  return state_->pool().use();
}

void Device::trim_memory() const {
  core::refuse_forked_child();
  state_->pool().poll();
  state_->pool().trim();
}

NativeDevice Device::native() const {
  return state_->guarded([&] { return state_->backend().native(); });
}

}  // namespace crosswarp
