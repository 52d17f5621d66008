// The fake CUDA driver. Like the real one, it hands its functions out by name and version.
#include <cudaTypedefs.h>

#include <algorithm>
#include <cstring>

#include "tests/backends/fake_drivers/objects.hpp"

namespace crosswarp::tests::fake {
namespace {

thread_local CUcontext bound_context = nullptr;

enum class Needs : std::uint8_t { nothing, context };
enum class Fails : std::uint8_t { never, when_told };

struct Entry {
  int version;
  void* function;
};

/// Turns a lambda that returns nothing into a function of the driver.
template <Needs needs, Fails fails, typename Body, typename... Parameters>
void* function_of(const char* call, Body, CUresult (*)(Parameters...)) {
  static const char* const name = call;
  return reinterpret_cast<void*>(+[](Parameters... arguments) {
    require(needs == Needs::nothing || bound_context, std::string(name) + " needs a context");
    const auto status = static_cast<CUresult>(fails == Fails::never ? 0 : status_for(name));
    if (status == CUDA_SUCCESS) Body{}(arguments...);
    return status;
  });
}

char* host(CUdeviceptr address) { return reinterpret_cast<char*>(address); }

int attribute_value(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 9;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return 0;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return 0x7fffffff;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 65535;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 227 << 10;
    default: return 1024;
  }
}

const char* error_name(CUresult result) {
  static std::map<int, std::string> names;
  return names.try_emplace(result, "status " + std::to_string(result)).first->second.c_str();
}

std::map<std::string, Entry, std::less<>> make_entries() {
  std::map<std::string, Entry, std::less<>> entries;
#define OFFER(needs, fails, name, version, ...)                            \
  entries["cu" #name] = {version, function_of<Needs::needs, Fails::fails>( \
                                      "cu" #name, __VA_ARGS__, PFN_cu##name##_v##version{})}
#define FREE(...) \
  OFFER(context, never, __VA_ARGS__, [](auto handle) { release(reinterpret_cast<void*>(handle)); })
#define UNBOUND(...) OFFER(nothing, when_told, __VA_ARGS__)
#define BOUND(...) OFFER(context, when_told, __VA_ARGS__)
  // clang-format off
  OFFER(nothing, never, GetErrorName, 6000, [](CUresult result, auto* text) { *text = error_name(result); });
  OFFER(nothing, never, GetErrorString, 6000, [](CUresult, auto* text) { *text = "as a test asked"; });
  OFFER(nothing, never, CtxGetCurrent, 4000, [](CUcontext* context) { *context = bound_context; });
  OFFER(nothing, never, CtxSetCurrent, 4000, [](CUcontext context) { bound_context = context; });
  UNBOUND(Init, 2000, [](unsigned) {});
  UNBOUND(DriverGetVersion, 2020, [](int* version) { *version = control().cuda_version; });
  UNBOUND(DeviceGetCount, 2000, [](int* count) { *count = FakeDrivers::devices; });
  UNBOUND(DeviceGet, 2000, [](CUdevice* device, int index) { *device = index; });
  UNBOUND(DeviceGetName, 2000, [](char* name, int room, CUdevice device) { std::strncpy(name, FakeDrivers::name_of(device).c_str(), room); });
  UNBOUND(DeviceGetAttribute, 2000, [](int* value, auto name, CUdevice) { *value = attribute_value(name); });
  UNBOUND(DeviceTotalMem, 3020, [](std::size_t* bytes, CUdevice) { *bytes = FakeDrivers::memory_bytes; });
  UNBOUND(DevicePrimaryCtxRetain, 7000, [](CUcontext* context, CUdevice) { *context = create_as<CUcontext>("context"); });

  BOUND(MemAlloc, 3020, [](CUdeviceptr* address, std::size_t bytes) {
    *address = reinterpret_cast<CUdeviceptr>(create("memory", std::string(bytes, '?')));
  });
  BOUND(MemHostAlloc, 2020, [](void** memory, std::size_t bytes, unsigned) { *memory = create("memory", std::string(bytes, '?')); });
  FREE(MemFree, 3020);
  FREE(MemFreeHost, 2000);
  BOUND(PointerGetAttributes, 7000, [](auto...) {});
  BOUND(MemcpyHtoDAsync, 3020, [](CUdeviceptr to, const void* from, std::size_t bytes, CUstream) { std::memcpy(host(to), from, bytes); });
  BOUND(MemcpyDtoHAsync, 3020, [](void* to, CUdeviceptr from, std::size_t bytes, CUstream) { std::memcpy(to, host(from), bytes); });
  BOUND(MemcpyAsync, 4000, [](CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream) { std::memcpy(host(to), host(from), bytes); });
  const auto fill = []<typename T>(CUdeviceptr to, T value, std::size_t count, CUstream) {
    std::fill_n(reinterpret_cast<T*>(to), count, value);
  };
  BOUND(MemsetD8Async, 3020, fill);
  BOUND(MemsetD16Async, 3020, fill);
  BOUND(MemsetD32Async, 3020, fill);

  BOUND(StreamCreate, 2000, [](CUstream* stream, unsigned) { object_of(*stream = create_as<CUstream>("queue")).owner = bound_context; });
  OFFER(context, never, StreamDestroy, 4000, [](CUstream stream) {
    require(!object_of(stream).is_capturing, "a capture must be ended");
    release(stream);
  });
  BOUND(StreamGetCtx, 9020, [](CUstream stream, CUcontext* context) { *context = static_cast<CUcontext>(object_of(stream).owner); });
  BOUND(StreamWaitEvent, 3020, [](CUstream, CUevent event, unsigned) { object_of(event); });
  BOUND(StreamSynchronize, 2000, [](CUstream stream) {
    require(object_of(stream).owner == bound_context, "a stream's own context must be bound");
    require(!object_of(stream).is_capturing, "a capture cannot be waited for");
  });
  BOUND(StreamBeginCapture, 10010, [](CUstream stream, CUstreamCaptureMode mode) {
    require(mode != CU_STREAM_CAPTURE_MODE_GLOBAL, "a capture must leave other threads alone");
    object_of(stream).is_capturing = true;
  });
  // A capture is over even if this fails.
  entries["cuStreamEndCapture"] = {10000, reinterpret_cast<void*>(+[](CUstream stream, CUgraph* graph) {
    object_of(stream).is_capturing = false;
    const int status = status_for("cuStreamEndCapture");
    *graph = status == 0 ? create_as<CUgraph>("graph") : nullptr;
    return static_cast<CUresult>(status);
  })};
  BOUND(GraphInstantiateWithFlags, 11040, [](CUgraphExec* instance, auto...) { *instance = create_as<CUgraphExec>("graph"); });
  BOUND(GraphLaunch, 10000, [](CUgraphExec instance, CUstream) { object_of(instance); });
  FREE(GraphDestroy, 10000);
  FREE(GraphExecDestroy, 10000);

  BOUND(EventCreate, 2000, [](CUevent* event, unsigned) { *event = create_as<CUevent>("event"); });
  BOUND(EventRecord, 2000, [](CUevent event, CUstream) { object_of(event); });
  BOUND(EventQuery, 2000, [](CUevent event) { object_of(event); });
  BOUND(EventSynchronize, 2000, [](CUevent event) { object_of(event); });
  BOUND(EventElapsedTime, 2000, [](float* milliseconds, CUevent, CUevent) { *milliseconds = 1; });
  FREE(EventDestroy, 4000);

  BOUND(ModuleLoadDataEx, 2010, [](CUmodule* module, const void* image, auto...) {
    *module = create_as<CUmodule>("program", control().last_code = static_cast<const char*>(image));
  });
  BOUND(ModuleGetFunction, 2000, [](CUfunction* function, CUmodule module, auto) { *function = reinterpret_cast<CUfunction>(module); });
  BOUND(ModuleGetGlobal, 3020, [](CUdeviceptr* address, std::size_t* bytes, CUmodule module, auto) {
    *address = reinterpret_cast<CUdeviceptr>(module);
    *bytes = sizeof(int);
  });
  FREE(ModuleUnload, 2000);
  BOUND(FuncGetAttribute, 2020, [](int* value, auto name, auto) { *value = name == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0; });
  BOUND(FuncSetAttribute, 9000, [](auto...) {});
  BOUND(OccupancyMaxActiveBlocksPerMultiprocessor, 6050, [](int* blocks, auto...) { *blocks = 1; });
  UNBOUND(LaunchKernel, 4000, [](CUfunction function, auto...) { object_of(function); });
  // clang-format on
#undef BOUND
#undef UNBOUND
#undef FREE
#undef OFFER
  return entries;
}

}  // namespace
}  // namespace crosswarp::tests::fake

extern "C" __attribute__((visibility("default"))) CUresult cuGetProcAddress(
    const char* name, void** function, int version, cuuint64_t, CUdriverProcAddressQueryResult*) {
  static const auto entries = crosswarp::tests::fake::make_entries();
  const auto found = entries.find(name);
  // At another version it would be a function of another type.
  const bool is_known = found != entries.end() && found->second.version == version;
  *function = is_known && crosswarp::tests::fake::status_for(std::string("find ") + name) == 0
                  ? found->second.function
                  : nullptr;
  return CUDA_SUCCESS;
}
