// What core keeps for an open device.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/kernel.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/backend.hpp"
#include "core/library_support.hpp"
#include "core/memory_pool.hpp"
#include "core/process.hpp"

namespace crosswarp::core {

/// Lives until the process ends.
class DeviceState {
 public:
  explicit DeviceState(std::unique_ptr<backend::Device> device)
      : device_(std::move(device)), pool_(*device_) {}

  backend::Device& backend() const { return *device_; }
  const DeviceInfo& info() const { return device_->info; }
  const DeviceLimits& limits() const { return device_->limits; }
  /// "opencl:0 (gfx1100)", for messages.
  std::string title() const;
  MemoryPool& pool() { return pool_; }

  /// Runs something that calls the backend. Refuses to if the device is lost, and latches the
  /// device as lost if that is how it fails.
  template <typename Call>
  decltype(auto) guarded(Call&& call) {
    if (in_forked_child() || lost_.load(std::memory_order_acquire)) refuse();
    try {
      return call();
    } catch (const KernelError& error) {
      if (!error.device_usable()) latch_loss(error);
      throw;
    }
  }

  const protocol::Target& target();
  const VendorBlas& blas();

  struct Patch {
    std::size_t offset;
    std::string_view bytes;
  };
  /// Sets a new buffer to zeros and then these bytes, for every queue to see at once.
  void initialise(const AnyBuffer& buffer, std::span<const Patch> patches);

  const Kernel& library_kernel(std::string_view key, const std::function<Kernel()>& make);

  void add_queue(const std::shared_ptr<QueueState>& queue);
  /// Waits for every queue, prints what is left to print, and reports nothing.
  void settle_queues() noexcept;

 private:
  [[noreturn]] void refuse();
  void latch_loss(const KernelError& error);

  std::unique_ptr<backend::Device> device_;
  MemoryPool pool_;
  std::atomic<bool> lost_ = false;

  std::mutex mutex_;  // For the three members below, and never held across a call to the backend.
  std::string loss_;
  std::vector<std::weak_ptr<QueueState>> queues_;
  std::map<std::string, Kernel, std::less<>> library_kernels_;

  std::mutex setup_mutex_;  // For what is made at first use.
  std::optional<protocol::Target> target_;
  std::unique_ptr<backend::Queue> setup_queue_;
  std::once_flag blas_loaded_;
  VendorBlas blas_;
};

}  // namespace crosswarp::core
