// Small buffers come from the heap, and large ones from mappings of huge pages.
#include "backends/cpu/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "core/wording.hpp"

namespace crosswarp::backend::cpu {
namespace {

constexpr std::size_t buffer_alignment = 256;
constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = 2 << 20;
/// A stencil without a guard reads up to a row before and after its array.
constexpr std::size_t widest_margin = 64 << 10;

std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

[[noreturn]] void refuse(std::size_t bytes) {
  throw Error(ErrorCode::out_of_memory, "the host cannot allocate " + core::spell_bytes(bytes));
}

struct HostMemory : Memory {
  void start_at(void* start) {
    native = start;
    address = reinterpret_cast<std::uintptr_t>(start);
  }
};

class HeapMemory final : public HostMemory {
 public:
  explicit HeapMemory(std::size_t bytes) {
    const std::size_t size = round_up(bytes, buffer_alignment);
    const std::size_t margin = std::min(size, widest_margin);
    block_ = std::aligned_alloc(buffer_alignment, size + 2 * margin);
    if (block_ == nullptr) refuse(bytes);
    start_at(static_cast<std::byte*>(block_) + margin);
  }
  ~HeapMemory() override { std::free(block_); }

 private:
  void* block_;
};

class MappedMemory final : public HostMemory {
 public:
  /// The memory starts `shift` bytes past a multiple of `alignment`.
  MappedMemory(std::size_t bytes, std::size_t alignment, std::size_t shift)
      : size_(round_up(bytes + shift, page) + alignment + 2 * widest_margin),
        mapping_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED) refuse(bytes);
    const auto base = reinterpret_cast<std::uintptr_t>(mapping_);
    auto* aligned =
        static_cast<std::byte*>(mapping_) + (round_up(base + widest_margin, alignment) - base);
    if (alignment == huge_page) madvise(aligned, round_up(bytes + shift, page), MADV_HUGEPAGE);
    start_at(aligned + shift);
  }
  ~MappedMemory() override { munmap(mapping_, size_); }

 private:
  std::size_t size_;
  void* mapping_;
};

}  // namespace

std::unique_ptr<Memory> allocate_memory(std::size_t bytes) {
  if (bytes < huge_page) return std::make_unique<HeapMemory>(bytes);
  // Arrays that all start on a huge page would have their elements i in the same cache set.
  static std::atomic<std::size_t> count = 0;
  return std::make_unique<MappedMemory>(bytes, huge_page,
                                        count++ % 8 * (page + 2 * buffer_alignment));
}

std::unique_ptr<Memory> allocate_arena(std::size_t bytes) {
  return std::make_unique<MappedMemory>(bytes, protocol::cpu_arena_alignment, 0);
}

std::unique_ptr<Memory> wrap_memory(void* start) {
  auto memory = std::make_unique<HostMemory>();
  memory->start_at(start);
  return memory;
}

}  // namespace crosswarp::backend::cpu
