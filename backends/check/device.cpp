// The checker as a device: the CPU, with every access of a kernel judged.
#include "backends/check/program.hpp"
#include "backends/check/queue.hpp"
#include "backends/cpu/host.hpp"
#include "backends/cpu/memory.hpp"
#include "backends/device_options.hpp"

namespace crosswarp::backend {
namespace check {
namespace {

class CheckDevice final : public Device {
 public:
  CheckDevice() {
    const cpu::Host& host = cpu::host();
    // With fused multiply-add where the processor has it, results are those of `cpu`.
    info = {.name = "Checker on " + host.name,
            .kind = DeviceKind::cpu,
            .vendor_name = host.vendor,
            .architecture = host.level >= 3 ? "x86-64-v3" : "x86-64",
            .compute_units = 1,
            .vector_bytes = 16,
            .memory_bytes = host.memory};
    capabilities = {.fp64 = true,
                    .int64_atomics = true,
                    .device_addresses = true,
                    .correctly_rounded_division = true,
                    .float_denormals = true};
    constexpr std::uint32_t longest = 0x7fffffff;
    constexpr std::uint32_t threads = cpu::max_block_threads;
    limits = {.max_threads = threads,
              .max_block = {threads, threads, threads},
              .max_grid = {longest, longest, longest},
              .max_shared_bytes = 4 << 20,
              .max_allocation_bytes = host.memory};
  }

  protocol::Target target() override {
    return {.kind = protocol::TargetKind::cpu,
            .architecture = info.architecture,
            .thread_at_a_time = true,
            .checks = true};
  }

  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return std::make_unique<CheckedMemory>(heap_, cpu::allocate_memory(bytes), bytes, false);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return cpu::allocate_memory(bytes);
  }
  std::unique_ptr<Memory> borrow_memory(void* native, std::size_t bytes) override {
    return std::make_unique<CheckedMemory>(heap_, cpu::wrap_memory(native), bytes, true);
  }

  std::unique_ptr<Queue> create_queue() override { return make_queue(heap_); }
  std::unique_ptr<Queue> borrow_queue(void* native) override {
    if (native == nullptr) return create_queue();
    throw Error(ErrorCode::unsupported, "Queue::borrow: check has no native queues");
  }

  std::unique_ptr<Kernel> load(const Code& code) override {
    return std::make_unique<CheckedKernel>(code.compiled);
  }

  std::string load_blas() override {
    throw Error(ErrorCode::unsupported, "check cannot look into a vendor's library");
  }

  NativeDevice native() override { return {}; }

 private:
  Heap heap_;
};

std::size_t count_devices() { return 1; }

std::unique_ptr<Device> open(std::size_t, const Options& options) {
  check_option_names("check", options, {});
  return std::make_unique<CheckDevice>();
}

}  // namespace
}  // namespace check

extern const Backend check_backend{"check", check::count_devices, check::open, nullptr, false};

}  // namespace crosswarp::backend
