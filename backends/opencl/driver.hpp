// The functions of OpenCL's ICD loader, which are loaded at run time, their objects and their
// errors.
#pragma once

// Only shared virtual memory and sub-groups need more than OpenCL 1.2.
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/idle_memory.hpp"

namespace crosswarp::backend::opencl {

#define CROSSWARP_OPENCL_FUNCTIONS(X)               \
  X(platforms, clGetPlatformIDs)                    \
  X(platform_info, clGetPlatformInfo)               \
  X(devices, clGetDeviceIDs)                        \
  X(device_info, clGetDeviceInfo)                   \
  X(create_context, clCreateContext)                \
  X(retain_context, clRetainContext)                \
  X(create_buffer, clCreateBuffer)                  \
  X(buffer_info, clGetMemObjectInfo)                \
  X(retain_buffer, clRetainMemObject)               \
  X(release_context, clReleaseContext)              \
  X(release_buffer, clReleaseMemObject)             \
  X(create_queue, clCreateCommandQueue)             \
  X(queue_info, clGetCommandQueueInfo)              \
  X(retain_queue, clRetainCommandQueue)             \
  X(release_queue, clReleaseCommandQueue)           \
  X(flush, clFlush)                                 \
  X(finish, clFinish)                               \
  X(write, clEnqueueWriteBuffer)                    \
  X(read, clEnqueueReadBuffer)                      \
  X(copy, clEnqueueCopyBuffer)                      \
  X(fill, clEnqueueFillBuffer)                      \
  X(map, clEnqueueMapBuffer)                        \
  X(unmap, clEnqueueUnmapMemObject)                 \
  X(migrate, clEnqueueMigrateMemObjects)            \
  X(launch, clEnqueueNDRangeKernel)                 \
  X(marker, clEnqueueMarkerWithWaitList)            \
  X(barrier, clEnqueueBarrierWithWaitList)          \
  X(wait_for_events, clWaitForEvents)               \
  X(event_info, clGetEventInfo)                     \
  X(event_time, clGetEventProfilingInfo)            \
  X(release_event, clReleaseEvent)                  \
  X(program_from_source, clCreateProgramWithSource) \
  X(program_from_binary, clCreateProgramWithBinary) \
  X(build_program, clBuildProgram)                  \
  X(program_info, clGetProgramInfo)                 \
  X(build_info, clGetProgramBuildInfo)              \
  X(release_program, clReleaseProgram)              \
  X(create_kernel, clCreateKernel)                  \
  X(kernel_info, clGetKernelWorkGroupInfo)          \
  X(set_argument, clSetKernelArg)                   \
  X(release_kernel, clReleaseKernel)

// A loader for OpenCL 1.2 lacks these.
#define CROSSWARP_NEWER_OPENCL_FUNCTIONS(X)  \
  X(allocate_shared, clSVMAlloc)             \
  X(free_shared, clSVMFree)                  \
  X(set_execution_info, clSetKernelExecInfo) \
  X(sub_group_info, clGetKernelSubGroupInfo)

/// Oclgrind serves one thread at a time, so once it is found every call waits for its turn.
void take_turns_from_now_on();
std::unique_lock<std::recursive_mutex> take_turn();

template <typename Function>
struct DriverFunction;

template <typename Result, typename... Parameters>
struct DriverFunction<Result(Parameters...)> {
  Result operator()(Parameters... arguments) const {
    const auto turn = take_turn();
    return function(arguments...);
  }

  Result (*function)(Parameters...) = nullptr;
};

struct Driver {
  Driver();

#define CROSSWARP_DECLARE(member, name) DriverFunction<decltype(::name)> member;
  CROSSWARP_OPENCL_FUNCTIONS(CROSSWARP_DECLARE)
  CROSSWARP_NEWER_OPENCL_FUNCTIONS(CROSSWARP_DECLARE)
#undef CROSSWARP_DECLARE
};

/// Loads the ICD loader, the first time. Throws if it is missing.
const Driver& driver();

/// "CL_OUT_OF_RESOURCES".
std::string describe(cl_int status);

/// `action` completes "cannot ...".
[[noreturn]] void throw_failure(cl_int status, std::string_view action);

inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) throw_failure(status, action);
}

/// For a call that queues a command, which is when a driver may first find memory for a buffer.
cl_int making_room(const auto& call) {
  return core::making_room(cl_int{CL_MEM_OBJECT_ALLOCATION_FAILURE}, call);
}

/// For calls that wait for the device, where a failure means that earlier work has faulted.
void check_wait(cl_int status, std::string_view action);

struct Release {
  void operator()(cl_context context) const { driver().release_context(context); }
  void operator()(cl_mem buffer) const { driver().release_buffer(buffer); }
  void operator()(cl_command_queue queue) const { driver().release_queue(queue); }
  void operator()(cl_event event) const { driver().release_event(event); }
  void operator()(cl_program program) const { driver().release_program(program); }
  void operator()(cl_kernel kernel) const { driver().release_kernel(kernel); }
};

/// Holds one reference to a cl_mem or its like.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Asks one of the clGet*Info functions for a value. `arguments` end with the value's name.
template <typename T, typename Function, typename... Arguments>
T query(Function function, Arguments... arguments) {
  constexpr std::string_view action = "query the OpenCL driver";
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), action);
    value.resize(size);
    if (size != 0) check(function(arguments..., size, value.data(), nullptr), action);
    value.erase(value.find_last_not_of(std::string_view("\0 \n", 3)) + 1);
  } else {
    check(function(arguments..., sizeof(T[1]), &value, nullptr), action);
  }
  return value;
}

}  // namespace crosswarp::backend::opencl
