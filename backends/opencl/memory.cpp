// Allocating and borrowing OpenCL memory.
#include "backends/opencl/memory.hpp"

#include <fmt/core.h>

namespace crosswarp::backend::opencl {
namespace {

constexpr std::string_view allocating = "allocate device memory";

Owned<cl_mem> create_buffer(const Context& context, cl_mem_flags flags, std::size_t bytes,
                            void* storage = nullptr) {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(
      driver().create_buffer(context.handle, CL_MEM_READ_WRITE | flags, bytes, storage, &status));
  check(status, allocating);
  return buffer;
}

struct FreeShared {
  cl_context context;
  void operator()(void* storage) const { driver().free_shared(context, storage); }
};
using SharedStorage = std::unique_ptr<void, FreeShared>;

class BufferMemory final : public Memory {
 public:
  explicit BufferMemory(Owned<cl_mem> buffer, SharedStorage storage = {})
      : storage_(std::move(storage)), buffer_(std::move(buffer)) {
    native = buffer_.get();
    address = reinterpret_cast<std::uintptr_t>(storage_.get());
  }

 private:
  SharedStorage storage_;  ///< Outlives the buffer that lies in it.
  Owned<cl_mem> buffer_;
};

/// OpenCL pins host memory only as a mapped buffer.
class PinnedMemory final : public Memory {
 public:
  PinnedMemory(const Context& context, std::size_t bytes)
      : queue_(context.service_queue),
        buffer_(create_buffer(context, CL_MEM_ALLOC_HOST_PTR, bytes)) {
    cl_int status = CL_SUCCESS;
    native = driver().map(queue_, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                          nullptr, nullptr, &status);
    check(status, "allocate pinned memory");
  }
  ~PinnedMemory() override {
    driver().unmap(queue_, buffer_.get(), native, 0, nullptr, nullptr);
    driver().finish(queue_);
  }

 private:
  cl_command_queue queue_;
  Owned<cl_mem> buffer_;
};

/// A GPU's driver finds memory for a buffer when it is first used, which is too late for the pool
/// to make room.
void make_resident(const Context& context, cl_mem buffer) {
  check(driver().migrate(context.service_queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
                         0, nullptr, nullptr),
        allocating);
  check(driver().finish(context.service_queue), allocating);
}

}  // namespace

std::unique_ptr<Memory> allocate(const Context& context, std::size_t bytes) {
  if (!context.device.capabilities.device_addresses) {
    Owned<cl_mem> buffer = create_buffer(context, 0, bytes);
    if (context.device.info.kind == DeviceKind::gpu) make_resident(context, buffer.get());
    return std::make_unique<BufferMemory>(std::move(buffer));
  }
  // Drivers refuse an alignment past that of their largest type, so take theirs.
  SharedStorage storage(driver().allocate_shared(context.handle, CL_MEM_READ_WRITE, bytes, 0),
                        {context.handle});
  if (!storage) {
    // The call gives no reason, and a device that has faulted grants nothing either.
    check_wait(driver().finish(context.service_queue), allocating);
    throw_failure(CL_MEM_OBJECT_ALLOCATION_FAILURE, allocating);
  }
  Owned<cl_mem> buffer = create_buffer(context, CL_MEM_USE_HOST_PTR, bytes, storage.get());
  return std::make_unique<BufferMemory>(std::move(buffer), std::move(storage));
}

std::unique_ptr<Memory> allocate_pinned(const Context& context, std::size_t bytes) {
  return std::make_unique<PinnedMemory>(context, bytes);
}

std::unique_ptr<Memory> borrow_memory(const Context& context, cl_mem buffer, std::size_t bytes) {
  if (query<cl_context>(driver().buffer_info, buffer, CL_MEM_CONTEXT) != context.handle) {
    throw Error(ErrorCode::invalid_argument,
                "cannot borrow the cl_mem: it is another context's, which Device::borrow can open");
  }
  if (const auto size = query<std::size_t>(driver().buffer_info, buffer, CL_MEM_SIZE);
      size < bytes) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot borrow {} bytes: the cl_mem has {}", bytes, size));
  }
  check(driver().retain_buffer(buffer), "borrow the cl_mem");
  return std::make_unique<BufferMemory>(Owned<cl_mem>(buffer));
}

}  // namespace crosswarp::backend::opencl
