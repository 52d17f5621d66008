// The CPU as a device, and its options.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "backends/cpu/blas.hpp"
#include "backends/cpu/host.hpp"
#include "backends/cpu/memory.hpp"
#include "backends/cpu/program.hpp"
#include "backends/cpu/queue.hpp"
#include "backends/cpu/scheduler.hpp"
#include "backends/device_options.hpp"

namespace crosswarp::backend {
namespace cpu {
namespace {

constexpr unsigned most_threads = 1024;

struct InstructionSet {
  std::string_view architecture;
  unsigned vector_bytes;
};

/// By level, from 1.
constexpr std::array<InstructionSet, 4> instruction_sets{
    {{"x86-64", 16}, {"x86-64-v2", 16}, {"x86-64-v3", 32}, {"x86-64-v4", 64}}};

struct Settings {
  unsigned threads;
  int level;
  bool thread_at_a_time;
};

unsigned read_threads(const Options& options) {
  const auto given = options.find("threads");
  if (given == options.end()) return std::min(host().cores, most_threads);
  const std::string& text = given->second;
  unsigned threads = 0;
  const char* end = text.data() + text.size();
  const bool whole = std::from_chars(text.data(), end, threads).ptr == end;
  if (whole && threads >= 1 && threads <= most_threads) return threads;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the option threads takes 1 to {}, but got '{}'", most_threads, text));
}

int read_level(const Options& options) {
  const int level =
      option_choice<int>(options, "isa", {{"sse2", 1}, {"sse4", 2}, {"avx2", 3}, {"avx512", 4}})
          .value_or(host().level);
  if (level <= host().level) return level;
  throw Error(ErrorCode::device_not_found,
              fmt::format("cpu/isa={} is beyond this processor, which stops at {}",
                          options.at("isa"), instruction_sets.at(host().level - 1).architecture));
}

Settings read_settings(const Options& options) {
  check_option_names("cpu", options, {"threads", "isa", "executor"});
  const auto executor =
      option_choice<bool>(options, "executor", {{"vector", false}, {"thread", true}});
  return {read_threads(options), read_level(options), executor.value_or(false)};
}

Vendor vendor_of(std::string_view name) {
  if (name == "GenuineIntel") return Vendor::intel;
  return name == "AuthenticAMD" ? Vendor::amd : Vendor::other;
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(const Settings& settings)
      : thread_at_a_time_(settings.thread_at_a_time), scheduler_(settings.threads, host().cores) {
    const InstructionSet& instructions = instruction_sets.at(settings.level - 1);
    info = {.name = host().name,
            .kind = DeviceKind::cpu,
            .vendor = vendor_of(host().vendor),
            .vendor_name = host().vendor,
            .architecture = std::string(instructions.architecture),
            .compute_units = settings.threads,
            .vector_bytes = instructions.vector_bytes,
            .memory_bytes = host().memory};
    capabilities = {.fp64 = true,
                    .int64_atomics = true,
                    .device_addresses = true,
                    .correctly_rounded_division = true,
                    .float_denormals = true,
                    .independent_blocks = true,
                    .host_memory = true};
    constexpr std::uint32_t longest = 0x7fffffff;
    limits = {.max_threads = max_block_threads,
              .max_block = {max_block_threads, max_block_threads, max_block_threads},
              .max_grid = {longest, longest, longest},
              .max_shared_bytes = 4 << 20,
              .max_allocation_bytes = host().memory};
  }

  protocol::Target target() override {
    return {.kind = protocol::TargetKind::cpu,
            .architecture = info.architecture,
            .thread_at_a_time = thread_at_a_time_};
  }

  std::unique_ptr<Memory> allocate(std::size_t bytes) override { return allocate_memory(bytes); }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return allocate_memory(bytes);
  }
  std::unique_ptr<Memory> borrow_memory(void* native, std::size_t) override {
    return wrap_memory(native);
  }

  std::unique_ptr<Queue> create_queue() override { return make_queue(scheduler_); }
  std::unique_ptr<Queue> borrow_queue(void* native) override {
    if (native == nullptr) return create_queue();
    throw Error(ErrorCode::unsupported, "Queue::borrow: cpu has no native queues");
  }

  std::unique_ptr<Kernel> load(const Code& code) override {
    return std::make_unique<NativeKernel>(code.compiled);
  }

  void check_gemm(const Gemm& gemm) override { check_blas_gemm(gemm); }

  std::string load_blas() override {
    load_openblas();
    return "OpenBLAS";
  }

  NativeDevice native() override { return {}; }
  Hardware hardware() override { return {.clock_mhz = clock_mhz()}; }

 private:
  bool thread_at_a_time_;
  Scheduler scheduler_;
};

std::size_t count_devices() { return 1; }

std::unique_ptr<Device> open(std::size_t, const Options& options) {
  return std::make_unique<CpuDevice>(read_settings(options));
}

}  // namespace
}  // namespace cpu

extern const Backend cpu_backend{"cpu", cpu::count_devices, cpu::open, nullptr};

}  // namespace crosswarp::backend
