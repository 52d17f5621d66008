// Loading OpenCL's ICD loader, and turning its statuses into errors.
#include "backends/opencl/driver.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <crosswarp/error.hpp>

#include <atomic>

#include "backends/opencl/pocl_folder.hpp"
#include "core/shared_library.hpp"

namespace crosswarp::backend::opencl {
namespace {

/// What NVIDIA's driver returns, outside the specification, after an illegal access.
constexpr cl_int nvidia_fault = -9999;

std::atomic<bool> takes_turns = false;

struct Status {
  cl_int value;
  std::string_view name;
  ErrorCode code = ErrorCode::driver_failed;
};

#define CROSSWARP_NAMED(status) status, #status
constexpr Status statuses[] = {
    {CROSSWARP_NAMED(CL_DEVICE_NOT_AVAILABLE)},
    {CROSSWARP_NAMED(CL_COMPILER_NOT_AVAILABLE)},
    {CROSSWARP_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE), ErrorCode::out_of_memory},
    {CROSSWARP_NAMED(CL_OUT_OF_RESOURCES), ErrorCode::out_of_memory},
    {CROSSWARP_NAMED(CL_OUT_OF_HOST_MEMORY), ErrorCode::out_of_memory},
    {CROSSWARP_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE), ErrorCode::unsupported},
    {CROSSWARP_NAMED(CL_BUILD_PROGRAM_FAILURE), ErrorCode::compile_failed},
    {CROSSWARP_NAMED(CL_MAP_FAILURE), ErrorCode::out_of_memory},
    {CROSSWARP_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)},
    {CROSSWARP_NAMED(CL_INVALID_VALUE)},
    {CROSSWARP_NAMED(CL_INVALID_DEVICE)},
    {CROSSWARP_NAMED(CL_INVALID_CONTEXT)},
    {CROSSWARP_NAMED(CL_INVALID_COMMAND_QUEUE)},
    {CROSSWARP_NAMED(CL_INVALID_MEM_OBJECT)},
    {CROSSWARP_NAMED(CL_INVALID_BINARY)},
    {CROSSWARP_NAMED(CL_INVALID_BUILD_OPTIONS)},
    {CROSSWARP_NAMED(CL_INVALID_PROGRAM_EXECUTABLE)},
    {CROSSWARP_NAMED(CL_INVALID_KERNEL_NAME), ErrorCode::not_found},
    {CROSSWARP_NAMED(CL_INVALID_ARG_INDEX)},
    {CROSSWARP_NAMED(CL_INVALID_ARG_VALUE)},
    {CROSSWARP_NAMED(CL_INVALID_ARG_SIZE)},
    {CROSSWARP_NAMED(CL_INVALID_KERNEL_ARGS)},
    {CROSSWARP_NAMED(CL_INVALID_WORK_GROUP_SIZE), ErrorCode::limit_exceeded},
    {CROSSWARP_NAMED(CL_INVALID_WORK_ITEM_SIZE), ErrorCode::limit_exceeded},
    {CROSSWARP_NAMED(CL_INVALID_OPERATION)},
    {CROSSWARP_NAMED(CL_INVALID_BUFFER_SIZE), ErrorCode::out_of_memory},
    {CROSSWARP_NAMED(CL_INVALID_GLOBAL_WORK_SIZE), ErrorCode::limit_exceeded},
    {nvidia_fault, "an illegal memory access"},
};
#undef CROSSWARP_NAMED

const Status* find_status(cl_int value) {
  for (const Status& status : statuses) {
    if (status.value == value) return &status;
  }
  return nullptr;
}

/// The process's own OpenCL comes first: a tool such as Oclgrind preloads one, and mixing it with
/// the system's would crash.
const char* loader_name() {
  Dl_info owner{};
  const void* const function = dlsym(RTLD_DEFAULT, "clGetPlatformIDs");
  return function != nullptr && dladdr(function, &owner) != 0 ? owner.dli_fname : "libOpenCL.so.1";
}

[[noreturn]] void throw_fault(cl_int status) {
  throw KernelError(
      fmt::format("the device faulted with {}, and is unusable until the process ends",
                  describe(status)),
      false);
}

}  // namespace

Driver::Driver() {
  const core::SharedLibrary library("OpenCL's ICD loader", {loader_name(), "libOpenCL.so"});
#define CROSSWARP_BIND(member, name) library.bind((member).function, #name);
#define CROSSWARP_BIND_OPTIONAL(member, name) library.bind_optional((member).function, #name);
  CROSSWARP_OPENCL_FUNCTIONS(CROSSWARP_BIND)
  CROSSWARP_NEWER_OPENCL_FUNCTIONS(CROSSWARP_BIND_OPTIONAL)
#undef CROSSWARP_BIND
#undef CROSSWARP_BIND_OPTIONAL
  // The loader starts the drivers at its first call.
  give_pocl_a_folder();
}

void take_turns_from_now_on() { takes_turns = true; }

std::unique_lock<std::recursive_mutex> take_turn() {
  static std::recursive_mutex turn;
  return takes_turns ? std::unique_lock(turn) : std::unique_lock<std::recursive_mutex>();
}

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

std::string describe(cl_int status) {
  const Status* known = find_status(status);
  return known != nullptr ? std::string(known->name) : fmt::format("status {}", status);
}

void throw_failure(cl_int status, std::string_view action) {
  if (status == nvidia_fault) throw_fault(status);
  const Status* known = find_status(status);
  throw Error(known != nullptr ? known->code : ErrorCode::driver_failed,
              fmt::format("cannot {}: {}", action, describe(status)));
}

void check_wait(cl_int status, std::string_view action) {
  // OpenCL has no status for a fault, and promises nothing about a context after one.
  if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_COMMAND_QUEUE ||
      status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    throw_fault(status);
  }
  check(status, action);
}

}  // namespace crosswarp::backend::opencl
