// A backend that runs nothing, and whose progress and failures a test controls.
#pragma once

#include <crosswarp/queue.hpp>

#include <functional>
#include <memory>
#include <vector>

#include "core/access.hpp"
#include "core/backend.hpp"
#include "core/device_state.hpp"

namespace crosswarp::tests {

class ModelDevice final : public backend::Device {
 public:
  /// How many operations a queue was given, and how many of them it has done.
  struct Progress {
    int given = 0;
    int done = 0;
  };

  /// Gives a new device, which lives until the process ends as a real one does.
  static ModelDevice& open(std::size_t memory_bytes = 1 << 20) {
    static const core::Immortal<std::vector<std::unique_ptr<core::DeviceState>>> states;
    auto owned = std::make_unique<ModelDevice>();
    ModelDevice& model = *owned;
    model.info = {.id = "model:0", .name = "Model", .memory_bytes = memory_bytes};
    model.limits = {1024, {1024, 1024, 64}, {1000, 1000, 1000}, 1 << 10, memory_bytes};
    model.driver_bytes_left = memory_bytes;
    model.state_ =
        states->emplace_back(std::make_unique<core::DeviceState>(std::move(owned))).get();
    return model;
  }

  crosswarp::Device handle() const { return core::Access::handle(*state_); }
  void catch_up(std::size_t queue) { queues.at(queue)->done = queues.at(queue)->given; }

  std::vector<std::shared_ptr<Progress>> queues;
  std::size_t driver_bytes_left = 0;
  int allocations = 0;  ///< That the driver has granted and not got back.
  int events = 0;
  int finishes = 0;
  /// Called with the name of each call that a driver could refuse.
  std::function<void(std::string_view)> on_call = [](std::string_view) {};
  std::function<void()> on_finish = [] {};
  std::function<void(const backend::Launch&)> on_launch = [](const backend::Launch&) {};
  std::function<std::unique_ptr<backend::VendorProgram>()> on_vendor_compile = [] {
    return nullptr;
  };

  protocol::Target target() override {
    return {.kind = protocol::TargetKind::ptx, .architecture = "sm_80"};
  }
  std::unique_ptr<backend::Memory> allocate(std::size_t bytes) override {
    on_call("allocate");
    if (bytes > driver_bytes_left) throw Error(ErrorCode::out_of_memory, "the model is full");
    return std::make_unique<ModelMemory>(*this, bytes);
  }
  std::unique_ptr<backend::Memory> allocate_pinned(std::size_t) override { return allocate(0); }
  std::unique_ptr<backend::Memory> borrow_memory(void*, std::size_t) override {
    return allocate(0);
  }
  std::unique_ptr<backend::Queue> create_queue() override {
    on_call("create a queue");
    return std::make_unique<ModelQueue>(*this);
  }
  std::unique_ptr<backend::Queue> borrow_queue(void*) override { return create_queue(); }
  std::unique_ptr<backend::Kernel> load(const backend::Code&) override {
    on_call("load");
    auto kernel = std::make_unique<backend::Kernel>();
    kernel->max_threads = limits.max_threads;
    return kernel;
  }
  std::string load_blas() override { throw Error(ErrorCode::unsupported, "the model has none"); }
  std::unique_ptr<backend::VendorProgram> vendor_compile(const protocol::ParseRequest&) override {
    return on_vendor_compile();
  }
  NativeDevice native() override { return {}; }

 private:
  struct ModelMemory final : backend::Memory {
    ModelMemory(ModelDevice& device, std::size_t bytes) : device(device), bytes(bytes) {
      native = this;
      device.driver_bytes_left -= bytes;
      ++device.allocations;
    }
    ~ModelMemory() override {
      device.driver_bytes_left += bytes;
      --device.allocations;
    }
    ModelDevice& device;
    std::size_t bytes;
  };

  struct ModelEvent final : backend::Event {
    explicit ModelEvent(const std::shared_ptr<Progress>& progress)
        : progress(progress), given(progress->given) {}
    bool done() override { return progress->done >= given; }
    void wait() override { progress->done = std::max(progress->done, given); }
    double milliseconds_since(const Event&) override { return 0; }
    std::shared_ptr<Progress> progress;
    int given;
  };

  struct ModelQueue final : backend::Queue {
    explicit ModelQueue(ModelDevice& device) : device(device) { device.queues.push_back(progress); }
    void launch(const backend::Launch& launch) override {
      take("launch");
      device.on_launch(launch);
    }
    void write(backend::Place, const void*, std::size_t, backend::Transfer) override {
      take("write");
    }
    void read(backend::Place, void*, std::size_t, backend::Transfer) override { take("read"); }
    void copy(backend::Place, backend::Place, std::size_t) override { take("copy"); }
    void fill(backend::Place, std::size_t, std::span<const std::byte>) override { take("fill"); }
    void gemm(const backend::Gemm&) override { take("gemm"); }
    std::shared_ptr<backend::Event> record(bool) override {
      device.on_call("record");
      ++device.events;
      return std::make_shared<ModelEvent>(progress);
    }
    bool wait(const std::shared_ptr<backend::Event>&) override { return false; }
    void finish() override {
      ++device.finishes;
      progress->done = progress->given;
      device.on_finish();
    }
    void* native() override { return nullptr; }

    void take(std::string_view command) {
      device.on_call(command);
      ++progress->given;
    }

    ModelDevice& device;
    std::shared_ptr<Progress> progress = std::make_shared<Progress>();
  };

  core::DeviceState* state_ = nullptr;
};

}  // namespace crosswarp::tests
