// The CPU as a device, and its options.
#include <fmt/core.h>

#include <array>
#include <charconv>

#include "backends/cpu/blas.hpp"
#include "backends/cpu/host.hpp"
#include "backends/cpu/memory.hpp"
#include "backends/cpu/program.hpp"
#include "backends/cpu/queue.hpp"
#include "backends/cpu/scheduler.hpp"

namespace crosswarp::backend {
namespace cpu {
namespace {

constexpr unsigned most_threads = 1024;

struct InstructionSet {
  std::string_view option;
  std::string_view architecture;
  unsigned vector_bytes;
};

/// By level, from 1.
constexpr std::array<InstructionSet, 4> instruction_sets{{{"sse2", "x86-64", 16},
                                                          {"sse4", "x86-64-v2", 16},
                                                          {"avx2", "x86-64-v3", 32},
                                                          {"avx512", "x86-64-v4", 64}}};

struct Settings {
  unsigned threads = host().cores;
  int level = host().level;
  bool thread_at_a_time = false;
};

[[noreturn]] void refuse_option(std::string_view name, std::string_view value) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("cpu has no option {}={}; its options are threads=1..{}, "
                          "isa=sse2|sse4|avx2|avx512 and executor=vector|thread",
                          name, value, most_threads));
}

unsigned read_threads(std::string_view value) {
  unsigned threads = 0;
  const char* end = value.data() + value.size();
  const bool whole = std::from_chars(value.data(), end, threads).ptr == end;
  if (!whole || threads == 0 || threads > most_threads) refuse_option("threads", value);
  return threads;
}

int read_level(std::string_view value) {
  for (int level = 1; level <= std::ssize(instruction_sets); ++level) {
    if (instruction_sets.at(level - 1).option != value) continue;
    if (level <= host().level) return level;
    throw Error(ErrorCode::device_not_found,
                fmt::format("cpu/isa={} is beyond this processor, which stops at {}", value,
                            instruction_sets.at(host().level - 1).option));
  }
  refuse_option("isa", value);
}

Settings read_settings(const Options& options) {
  Settings settings;
  for (const auto& [name, value] : options) {
    if (name == "threads") {
      settings.threads = read_threads(value);
    } else if (name == "isa") {
      settings.level = read_level(value);
    } else if (name == "executor" && (value == "vector" || value == "thread")) {
      settings.thread_at_a_time = value == "thread";
    } else {
      refuse_option(name, value);
    }
  }
  return settings;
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
                    .float_denormals = true};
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

  std::string load_blas() override {
    load_openblas();
    return "OpenBLAS";
  }

  NativeDevice native() override { return {}; }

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
