// The CUDA driver's functions, which are loaded at run time, and its errors.
#pragma once

#include <cudaTypedefs.h>

#include <string>
#include <string_view>

#include "core/idle_memory.hpp"
#include "core/shared_library.hpp"

namespace crosswarp::backend::cuda {

// The driver keeps every version of a function, so each is asked for at the version of its type.
#define CROSSWARP_CUDA_FUNCTIONS(X)                                   \
  X(init, Init, 2000)                                                 \
  X(driver_version, DriverGetVersion, 2020)                           \
  X(error_name, GetErrorName, 6000)                                   \
  X(error_text, GetErrorString, 6000)                                 \
  X(device_count, DeviceGetCount, 2000)                               \
  X(device_at, DeviceGet, 2000)                                       \
  X(device_name, DeviceGetName, 2000)                                 \
  X(device_attribute, DeviceGetAttribute, 2000)                       \
  X(device_memory, DeviceTotalMem, 3020)                              \
  X(retain_primary_context, DevicePrimaryCtxRetain, 7000)             \
  X(current_context, CtxGetCurrent, 4000)                             \
  X(set_current_context, CtxSetCurrent, 4000)                         \
  X(allocate, MemAlloc, 3020)                                         \
  X(free, MemFree, 3020)                                              \
  X(allocate_pinned, MemHostAlloc, 2020)                              \
  X(free_pinned, MemFreeHost, 2000)                                   \
  X(pointer_attributes, PointerGetAttributes, 7000)                   \
  X(copy_to_device, MemcpyHtoDAsync, 3020)                            \
  X(copy_to_host, MemcpyDtoHAsync, 3020)                              \
  X(copy_on_device, MemcpyAsync, 4000)                                \
  X(fill_bytes, MemsetD8Async, 3020)                                  \
  X(fill_halves, MemsetD16Async, 3020)                                \
  X(fill_words, MemsetD32Async, 3020)                                 \
  X(create_stream, StreamCreate, 2000)                                \
  X(destroy_stream, StreamDestroy, 4000)                              \
  X(stream_context, StreamGetCtx, 9020)                               \
  X(stream_wait, StreamWaitEvent, 3020)                               \
  X(finish_stream, StreamSynchronize, 2000)                           \
  X(begin_capture, StreamBeginCapture, 10010)                         \
  X(end_capture, StreamEndCapture, 10000)                             \
  X(destroy_graph, GraphDestroy, 10000)                               \
  X(instantiate_graph, GraphInstantiateWithFlags, 11040)              \
  X(destroy_graph_instance, GraphExecDestroy, 10000)                  \
  X(launch_graph, GraphLaunch, 10000)                                 \
  X(create_event, EventCreate, 2000)                                  \
  X(destroy_event, EventDestroy, 4000)                                \
  X(record_event, EventRecord, 2000)                                  \
  X(query_event, EventQuery, 2000)                                    \
  X(wait_for_event, EventSynchronize, 2000)                           \
  X(elapsed_time, EventElapsedTime, 2000)                             \
  X(load_module, ModuleLoadDataEx, 2010)                              \
  X(unload_module, ModuleUnload, 2000)                                \
  X(module_function, ModuleGetFunction, 2000)                         \
  X(module_variable, ModuleGetGlobal, 3020)                           \
  X(function_attribute, FuncGetAttribute, 2020)                       \
  X(set_function_attribute, FuncSetAttribute, 9000)                   \
  X(resident_blocks, OccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
  X(launch, LaunchKernel, 4000)

struct Driver {
#define CROSSWARP_MEMBER(member, name, version) PFN_cu##name##_v##version member;
  CROSSWARP_CUDA_FUNCTIONS(CROSSWARP_MEMBER)
#undef CROSSWARP_MEMBER
};

/// Loads the driver, the first time. Throws if it is missing or too old.
const Driver& driver();

/// The newest CUDA that the driver supports: 12040 is 12.4.
int driver_version();

/// Loads one of the toolkit's libraries, such as "libcublas", at a version that the driver
/// supports.
core::SharedLibrary load_toolkit_library(std::string_view title, const std::string& stem,
                                         int cuda_version);

/// "CUDA_ERROR_OUT_OF_MEMORY (out of memory)".
std::string describe(CUresult result);

/// `action` completes "cannot ...".
[[noreturn]] void throw_failure(CUresult result, std::string_view action);

inline void check(CUresult result, std::string_view action) {
  if (result != CUDA_SUCCESS) throw_failure(result, action);
}

/// For a call in which the driver allocates memory for itself.
CUresult making_room(const auto& call) { return core::making_room(CUDA_ERROR_OUT_OF_MEMORY, call); }

/// Binds a context to this thread, and puts the application's own back at the end of the scope.
/// Should binding fail, the next call of the driver says so.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context) noexcept : driver_(driver()), context_(context) {
    driver_.current_context(&previous_);
    if (previous_ != context_) driver_.set_current_context(context_);
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    if (previous_ != context_) driver_.set_current_context(previous_);
  }

 private:
  const Driver& driver_;
  CUcontext context_;
  CUcontext previous_ = nullptr;
};

}  // namespace crosswarp::backend::cuda
