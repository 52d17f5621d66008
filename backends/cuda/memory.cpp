// Allocating and borrowing CUDA memory.
#include "backends/cuda/memory.hpp"

#include <fmt/core.h>

#include <array>

namespace crosswarp::backend::cuda {
namespace {

/// Real kernels read just before a buffer and drop the value, which must not fault.
constexpr std::size_t front_padding = 256;

class DeviceMemory final : public Memory {
 public:
  DeviceMemory(CUcontext context, std::size_t bytes) : context_(context) {
    const ContextScope scope(context_);
    check(driver().allocate(&start_, front_padding + bytes), "allocate device memory");
    address = start_ + front_padding;
    native = reinterpret_cast<void*>(address);
  }
  ~DeviceMemory() override {
    const ContextScope scope(context_);
    driver().free(start_);
  }

 private:
  CUcontext context_;
  CUdeviceptr start_ = 0;
};

class PinnedMemory final : public Memory {
 public:
  PinnedMemory(CUcontext context, std::size_t bytes) : context_(context) {
    const ContextScope scope(context_);
    check(driver().allocate_pinned(&native, bytes, CU_MEMHOSTALLOC_PORTABLE),
          "allocate pinned memory");
  }
  ~PinnedMemory() override {
    const ContextScope scope(context_);
    driver().free_pinned(native);
  }

 private:
  CUcontext context_;
};

/// The allocation that a pointer lies in. All is zero for memory that the driver does not know.
struct Region {
  unsigned type = 0;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
};

Region region_of(const void* pointer) {
  Region region;
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values{&region.type, &region.start, &region.bytes};
  check(driver().pointer_attributes(names.size(), names.data(), values.data(),
                                    reinterpret_cast<CUdeviceptr>(pointer)),
        "look a pointer up");
  return region;
}

}  // namespace

std::unique_ptr<Memory> allocate(CUcontext context, std::size_t bytes) {
  return std::make_unique<DeviceMemory>(context, bytes);
}

std::unique_ptr<Memory> allocate_pinned(CUcontext context, std::size_t bytes) {
  return std::make_unique<PinnedMemory>(context, bytes);
}

std::unique_ptr<Memory> borrow_memory(CUcontext context, void* pointer, std::size_t bytes) {
  const ContextScope scope(context);
  const Region region = region_of(pointer);
  if (region.type == 0) {
    throw Error(ErrorCode::invalid_argument,
                "cannot borrow the pointer: it is not memory that CUDA has allocated");
  }
  const auto address = reinterpret_cast<CUdeviceptr>(pointer);
  const std::size_t available = region.start + region.bytes - address;
  if (region.bytes != 0 && bytes > available) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("cannot borrow {} bytes: the allocation ends {} bytes after the pointer", bytes,
                    available));
  }
  return refer_to(address);
}

std::unique_ptr<Memory> refer_to(CUdeviceptr address) {
  auto memory = std::make_unique<Memory>();
  memory->address = address;
  memory->native = reinterpret_cast<void*>(address);
  return memory;
}

bool is_pinned(const void* pointer) { return region_of(pointer).type != 0; }

}  // namespace crosswarp::backend::cuda
