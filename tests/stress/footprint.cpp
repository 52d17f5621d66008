// Asking the devices, the allocator and the kernel how much memory is in use.
#include "tests/stress/footprint.hpp"

#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>

/// Null unless a sanitizer has replaced the allocator.
extern "C" [[gnu::weak, gnu::visibility("default")]] std::size_t
__sanitizer_get_current_allocated_bytes();  // NOLINT(readability-identifier-naming)

namespace crosswarp::stress {
namespace {

std::int64_t resident_bytes() {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped >> resident)) {
    throw std::runtime_error("cannot read /proc/self/statm");
  }
  return resident * getpagesize();
}

}  // namespace

Footprint measure_footprint(std::span<const Device> devices) {
  Footprint footprint;
  for (const Device& device : devices) {
    device.trim_memory();
    footprint.buffers += static_cast<std::int64_t>(device.memory_use().live_bytes);
  }
  if (__sanitizer_get_current_allocated_bytes != nullptr) {
    footprint.heap = static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
    return footprint;
  }
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  footprint.heap = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
  footprint.resident = resident_bytes();
  return footprint;
}

}  // namespace crosswarp::stress
