// The fake OpenCL driver, which takes the place of the ICD loader.
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop
#include <CL/cl_ext.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "tests/backends/fake_drivers/objects.hpp"

using namespace crosswarp::tests;
using namespace crosswarp::tests::fake;

namespace {

/// Where a query wants its answer.
struct Answer {
  std::size_t room;
  void* place;
  std::size_t* size;

  cl_int bytes(const void* value, std::size_t count) const {
    if (size != nullptr) *size = count;
    if (place != nullptr && room < count) return CL_INVALID_VALUE;
    if (place != nullptr) std::memcpy(place, value, count);
    return CL_SUCCESS;
  }
  cl_int text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
  template <typename T>
  cl_int operator()(const T& value) const {
    return bytes(&value, sizeof(T[1]));
  }
};

cl_int describe(cl_device_id device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_NAME: return answer.text("gfx90a:sramecc+:xnack-");
    case CL_DEVICE_BOARD_NAME_AMD:
      return answer.text(FakeDrivers::name_of(std::uintptr_t(device) - 1));
    case CL_DEVICE_VENDOR: return answer.text("Advanced Micro Devices, Inc.");
    case CL_DEVICE_VERSION: return answer.text("OpenCL 2.0");
    // Each device then has a self-test and binaries of its own.
    case CL_DRIVER_VERSION: return answer.text(std::to_string(std::uintptr_t(device)));
    case CL_DEVICE_EXTENSIONS: return answer.text("cl_khr_fp64 cl_khr_int64_base_atomics");
    case CL_DEVICE_PLATFORM: return answer(&control());
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_VENDOR_ID: return answer(0x1002);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE: return answer(CL_TRUE);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
    case CL_DEVICE_ADDRESS_BITS: return answer(64);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(cl_ulong{FakeDrivers::memory_bytes});
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return answer(cl_ulong{FakeDrivers::memory_bytes / 100 * 85});
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(cl_ulong{64} << 10);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return answer(cl_device_fp_config{CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT});
    case CL_DEVICE_SVM_CAPABILITIES: return answer(cl_ulong{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER});
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return answer(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(std::array<std::size_t, 3>{1024, 1024, 1024});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(std::size_t{256});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: return answer(std::size_t{1024});
    default: return CL_INVALID_VALUE;
  }
}

/// Unless the kernel asks for a size, it gets the default.
std::size_t work_group_limit(cl_kernel kernel) {
  constexpr std::string_view attribute = "reqd_work_group_size(";
  const std::string& source = object_of(kernel).bytes;
  const std::size_t at = source.find(attribute);
  return at == std::string::npos ? 256 : std::strtoul(&source[at + attribute.size()], nullptr, 10);
}

template <typename Handle>
Handle make(const char* call, cl_int* status, std::string_view kind, std::string bytes = "") {
  const cl_int result = status_for(call);
  if (status != nullptr) *status = result;
  return result == CL_SUCCESS ? create_as<Handle>(kind, std::move(bytes)) : nullptr;
}

cl_int retain(const void* handle) { return ++object_of(handle).references, CL_SUCCESS; }
cl_int drop(const void* handle) { return release(handle), CL_SUCCESS; }

cl_int attempt(const char* call, const auto& action) {
  if (const cl_int status = status_for(call)) return status;
  action();
  return CL_SUCCESS;
}

cl_int ask(const char* call, const auto& answer) {
  const cl_int status = status_for(call);
  return status != CL_SUCCESS ? status : answer();
}

char* range_of(cl_mem buffer, std::size_t offset, std::size_t size) {
  std::string& bytes = object_of(buffer).bytes;
  require(size != 0 && offset + size <= bytes.size(), "a range must be filled, and in its buffer");
  return &bytes[offset];
}

void flush(cl_command_queue queue) {
  object_of(queue);
  for_each_object([&](Object& event) {
    if (event.owner == queue) event.owner = nullptr;
  });
}

void await(cl_event event) {
  require(object_of(event).owner == nullptr, "an event's queue must be flushed");
}

}  // namespace

// clang-format off
#define EVENTS cl_uint, const cl_event*, cl_event*
#define ANSWER std::size_t room, void* place, std::size_t* size
#define GIVE Answer{room, place, size}

cl_int clGetPlatformIDs(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  return attempt(__func__, [&] { platforms ? void(*platforms = reinterpret_cast<cl_platform_id>(&control())) : void(*count = 1); });
}
cl_int clGetPlatformInfo(cl_platform_id, cl_platform_info, ANSWER) {
  return ask(__func__, [&] { return GIVE.text("AMD Accelerated Parallel Processing"); });
}
cl_int clGetDeviceIDs(cl_platform_id, cl_device_type, cl_uint room, cl_device_id* devices, cl_uint* count) {
  return attempt(__func__, [&] {
    if (count != nullptr) *count = FakeDrivers::devices;
    for (std::uintptr_t index = 0; index < room; ++index) devices[index] = reinterpret_cast<cl_device_id>(index + 1);
  });
}
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, ANSWER) {
  return ask(__func__, [&] { return describe(device, name, GIVE); });
}
cl_context clCreateContext(const cl_context_properties*, cl_uint, const cl_device_id*, void (*)(const char*, const void*, std::size_t, void*), void*, cl_int* status) {
  return make<cl_context>(__func__, status, "context");
}
cl_int clRetainContext(cl_context context) { return retain(context); }
cl_int clReleaseContext(cl_context context) { return drop(context); }

cl_mem clCreateBuffer(cl_context, cl_mem_flags, std::size_t size, void*, cl_int* status) {
  require(size != 0, "a buffer cannot be empty");
  return make<cl_mem>(__func__, status, "memory", std::string(size, '?'));
}
void* clSVMAlloc(cl_context, cl_svm_mem_flags, std::size_t size, cl_uint) {
  return make<void*>(__func__, nullptr, "memory", std::string(size, '?'));
}
void clSVMFree(cl_context, void* memory) { release(memory); }
cl_int clGetMemObjectInfo(cl_mem, cl_mem_info, std::size_t, void*, std::size_t*) { return CL_INVALID_VALUE; }
cl_int clRetainMemObject(cl_mem buffer) { return retain(buffer); }
cl_int clReleaseMemObject(cl_mem buffer) { return drop(buffer); }

cl_command_queue clCreateCommandQueue(cl_context, cl_device_id, cl_command_queue_properties, cl_int* status) {
  return make<cl_command_queue>(__func__, status, "queue");
}
cl_int clGetCommandQueueInfo(cl_command_queue, cl_command_queue_info, std::size_t, void*, std::size_t*) { return CL_INVALID_VALUE; }
cl_int clRetainCommandQueue(cl_command_queue queue) { return retain(queue); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return drop(queue); }
cl_int clFlush(cl_command_queue queue) { return attempt(__func__, [&] { flush(queue); }); }
cl_int clFinish(cl_command_queue queue) { return attempt(__func__, [&] { flush(queue); }); }

cl_int clEnqueueWriteBuffer(cl_command_queue, cl_mem to, cl_bool, std::size_t offset, std::size_t size, const void* from, EVENTS) {
  return attempt(__func__, [&] { std::memcpy(range_of(to, offset, size), from, size); });
}
cl_int clEnqueueReadBuffer(cl_command_queue, cl_mem from, cl_bool, std::size_t offset, std::size_t size, void* to, EVENTS) {
  return attempt(__func__, [&] { std::memcpy(to, range_of(from, offset, size), size); });
}
cl_int clEnqueueCopyBuffer(cl_command_queue, cl_mem from, cl_mem to, std::size_t from_offset, std::size_t to_offset, std::size_t size, EVENTS) {
  return attempt(__func__, [&] { std::memcpy(range_of(to, to_offset, size), range_of(from, from_offset, size), size); });
}
cl_int clEnqueueFillBuffer(cl_command_queue, cl_mem to, const void* pattern, std::size_t period, std::size_t offset, std::size_t size, EVENTS) {
  return attempt(__func__, [&] {
    char* const start = range_of(to, offset, size);
    for (std::size_t at = 0; at < size; at += period) std::memcpy(start + at, pattern, period);
  });
}
void* clEnqueueMapBuffer(cl_command_queue, cl_mem buffer, cl_bool, cl_map_flags, std::size_t offset, std::size_t size, EVENTS, cl_int* status) {
  *status = attempt(__func__, [] { ++control().live["mapping"]; });
  return *status == CL_SUCCESS ? range_of(buffer, offset, size) : nullptr;
}
cl_int clEnqueueUnmapMemObject(cl_command_queue, cl_mem, void*, EVENTS) { return --control().live["mapping"], CL_SUCCESS; }
cl_int clEnqueueMigrateMemObjects(cl_command_queue, cl_uint, const cl_mem*, cl_mem_migration_flags, EVENTS) { return status_for(__func__); }

cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel kernel, cl_uint axes, const std::size_t* offset, const std::size_t* global, const std::size_t* local, EVENTS) {
  FakeDrivers::Range range{{}, {1, 1, 1}, {1, 1, 1}};
  for (cl_uint axis = 0; axis < axes; ++axis) {
    if (global[axis] == 0 || global[axis] > UINT32_MAX) return CL_INVALID_GLOBAL_WORK_SIZE;
    if (global[axis] % local[axis] != 0) return CL_INVALID_WORK_GROUP_SIZE;
    range.offset[axis] = offset != nullptr ? offset[axis] : 0;
    range.global[axis] = global[axis];
    range.local[axis] = local[axis];
  }
  if (range.local[0] * range.local[1] * range.local[2] > work_group_limit(kernel)) return CL_INVALID_WORK_GROUP_SIZE;
  return attempt(__func__, [&] { control().ranges.push_back(range); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint, const cl_event*, cl_event* event) {
  return attempt(__func__, [&] { object_of(*event = create_as<cl_event>("event")).owner = queue; });
}
cl_int clEnqueueBarrierWithWaitList(cl_command_queue, cl_uint, const cl_event* awaited, cl_event*) {
  return attempt(__func__, [&] { await(*awaited); });
}
cl_int clWaitForEvents(cl_uint, const cl_event* awaited) { return attempt(__func__, [&] { await(*awaited); }); }
cl_int clGetEventInfo(cl_event event, cl_event_info, ANSWER) {
  return ask(__func__, [&] { return await(event), GIVE(CL_COMPLETE); });
}
cl_int clGetEventProfilingInfo(cl_event, cl_profiling_info, ANSWER) {
  return ask(__func__, [&] { return GIVE(cl_ulong{1}); });
}
cl_int clReleaseEvent(cl_event event) { return drop(event); }

cl_program clCreateProgramWithSource(cl_context, cl_uint, const char** source, const std::size_t*, cl_int* status) {
  return make<cl_program>(__func__, status, "program", control().last_code = *source);
}
// A program's binary is its source.
cl_program clCreateProgramWithBinary(cl_context, cl_uint, const cl_device_id*, const std::size_t* size, const unsigned char** binary, cl_int*, cl_int* status) {
  return make<cl_program>(__func__, status, "program", {*binary, *binary + *size});
}
cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id*, const char* options, void (*)(cl_program, void*), void*) {
  return attempt(__func__, [&] { control().last_options = options; });
}
cl_int clGetProgramInfo(cl_program program, cl_program_info name, ANSWER) {
  const std::string binary = control().gives_binaries ? object_of(program).bytes : "";
  return ask(__func__, [&] {
    if (name == CL_PROGRAM_BINARIES) return binary.copy(*static_cast<char**>(place), binary.size()), CL_SUCCESS;
    return name == CL_PROGRAM_NUM_DEVICES ? GIVE(1) : GIVE(binary.size());
  });
}
cl_int clGetProgramBuildInfo(cl_program, cl_device_id, cl_program_build_info, ANSWER) {
  return ask(__func__, [&] { return GIVE.text("error: as a test asked"); });
}
cl_int clReleaseProgram(cl_program program) { return drop(program); }

cl_kernel clCreateKernel(cl_program program, const char*, cl_int* status) {
  return make<cl_kernel>(__func__, status, "kernel", object_of(program).bytes);
}
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id, cl_kernel_work_group_info name, ANSWER) {
  return ask(__func__, [&] { return GIVE(name == CL_KERNEL_WORK_GROUP_SIZE ? work_group_limit(kernel) : 0); });
}
cl_int clGetKernelSubGroupInfo(cl_kernel, cl_device_id, cl_kernel_sub_group_info, std::size_t, const void*, ANSWER) {
  return ask(__func__, [&] { return GIVE(control().sub_group_size); });
}
cl_int clSetKernelArg(cl_kernel kernel, cl_uint, std::size_t, const void*) { return attempt(__func__, [&] { object_of(kernel); }); }
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info, std::size_t, const void*) { return attempt(__func__, [&] { object_of(kernel); }); }
cl_int clReleaseKernel(cl_kernel kernel) { return drop(kernel); }

#undef GIVE
#undef ANSWER
#undef EVENTS
// clang-format on
