// Asking cpuid, the kernel and the control groups about the machine.
#include "backends/cpu/host.hpp"

#include <cpuid.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/files.hpp"

namespace crosswarp::backend::cpu {
namespace {

template <std::size_t Count>
std::string text_of(const std::array<unsigned, Count>& registers) {
  std::string text(reinterpret_cast<const char*>(registers.data()), sizeof registers);
  text = text.substr(0, text.find('\0'));
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::string processor_name() {
  std::array<unsigned, 12> words{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* word = &words.at(std::size_t{4} * part);
    __get_cpuid(0x80000002 + part, word, word + 1, word + 2, word + 3);
  }
  const std::string name = text_of(words);
  return name.empty() ? "x86-64 processor" : name;
}

std::string processor_vendor() {
  unsigned highest_leaf = 0;
  std::array<unsigned, 3> words{};
  __get_cpuid(0, &highest_leaf, &words[0], &words[2], &words[1]);
  return text_of(words);
}

/// These checks also ask whether the operating system saves the registers.
int instruction_level() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 4;
  if (__builtin_cpu_supports("x86-64-v3")) return 3;
  return __builtin_cpu_supports("x86-64-v2") ? 2 : 1;
}

/// The numbers that a file starts with. "max" and -1, which mean no limit, end the list.
std::vector<std::uint64_t> numbers_in(const std::string& path) {
  const std::string text = core::read_file(path).value_or("") + '\n';
  std::vector<std::uint64_t> numbers;
  const char* end = text.data() + text.size();
  for (const char* next = text.data(); next < end; ++next) {
    std::uint64_t number = 0;
    const auto result = std::from_chars(next, end, number);
    if (result.ec != std::errc{}) break;
    numbers.push_back(number);
    next = result.ptr;
  }
  return numbers;
}

/// The folders whose limits bind this process: its unified group, and all above it.
std::vector<std::string> control_groups() {
  const std::string root = "/sys/fs/cgroup";
  const std::string lines = "\n" + core::read_file("/proc/self/cgroup").value_or("");
  std::vector<std::string> folders{root};
  if (const std::size_t line = lines.find("\n0::/"); line != std::string::npos) {
    const std::size_t start = line + 4;
    for (std::string path = lines.substr(start, lines.find('\n', start) - start); path != "/";
         path = core::folder_of(path)) {
      folders.push_back(root + path);
    }
  }
  return folders;
}

unsigned available_cores() {
  std::array<cpu_set_t, 8> mask{};  // One set covers 1024 processors.
  std::uint64_t cores = sched_getaffinity(0, sizeof mask, mask.data()) == 0
                            ? CPU_COUNT_S(sizeof mask, mask.data())
                            : sysconf(_SC_NPROCESSORS_ONLN);
  const auto apply_quota = [&](const std::vector<std::uint64_t>& quota,
                               const std::vector<std::uint64_t>& period) {
    if (quota.empty() || period.empty() || period.back() == 0) return;
    cores = std::min(cores, (quota.front() + period.back() - 1) / period.back());
  };
  for (const std::string& group : control_groups()) {
    const auto both = numbers_in(group + "/cpu.max");
    apply_quota(both, both);
  }
  apply_quota(numbers_in("/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
              numbers_in("/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
  return static_cast<unsigned>(std::max<std::uint64_t>(cores, 1));
}

std::size_t available_memory() {
  auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::vector<std::string> limits{"/sys/fs/cgroup/memory/memory.limit_in_bytes"};
  for (const std::string& group : control_groups()) limits.push_back(group + "/memory.max");
  for (const std::string& file : limits) {
    for (const std::uint64_t limit : numbers_in(file)) memory = std::min(memory, limit);
  }
  return memory;
}

}  // namespace

unsigned clock_mhz() {
  const auto kilohertz = numbers_in("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  if (!kilohertz.empty()) return static_cast<unsigned>(kilohertz.front() / 1000);
  const std::string text = core::read_file("/proc/cpuinfo").value_or("");
  const std::size_t digits = text.find_first_of("0123456789", text.find("cpu MHz"));
  unsigned megahertz = 0;
  if (digits != std::string::npos)
    std::from_chars(&text[digits], text.data() + text.size(), megahertz);
  return megahertz;
}

const Host& host() {
  // Never destroyed, since a static destructor may still select a device.
  static const Host* const facts =
      new Host{processor_name(), processor_vendor(), instruction_level(), available_cores(),
               available_memory()};
  return *facts;
}

}  // namespace crosswarp::backend::cpu
