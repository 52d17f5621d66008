// Building OpenCL C through the cache of the driver's binaries, and calling its kernels.
#include "backends/opencl/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "backends/compiler_log.hpp"
#include "backends/opencl/memory.hpp"
#include "core/cache.hpp"

namespace crosswarp::backend::opencl {
namespace {

std::string build_options(const Description& device, const Code& code) {
  // crosswarp-cc has reported the warnings, and some drivers would print them.
  std::string options = "-cl-std=CL1.2 -w";
  if (code.fast_math) {
    // Not -cl-fast-relaxed-math: CUDA's fast math keeps infinities.
    options += " -cl-mad-enable";
  } else if (device.capabilities.correctly_rounded_division) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  return options;
}

cl_int build(const Context& context, cl_program program, const std::string& options) {
  return driver().build_program(program, 1, &context.device.id, options.c_str(), nullptr, nullptr);
}

/// Null if the driver refuses the binary.
Owned<cl_program> build_binary(const Context& context, const std::string& binary,
                               const std::string& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(driver().program_from_binary(context.handle, 1, &context.device.id,
                                                         &size, &bytes, nullptr, &status));
  if (status != CL_SUCCESS || build(context, program.get(), options) != CL_SUCCESS) return nullptr;
  return program;
}

Owned<cl_program> build_source(const Context& context, const protocol::KernelCode& code,
                               const std::string& options) {
  const char* text = code.code.c_str();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(
      driver().program_from_source(context.handle, 1, &text, nullptr, &status));
  check(status, "create a program");
  status = build(context, program.get(), options);
  // NVIDIA's driver calls it an invalid binary when its assembler objects.
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    const auto log = query<std::string>(driver().build_info, program.get(), context.device.id,
                                        CL_PROGRAM_BUILD_LOG);
    throw CompileError(
        ErrorCode::compile_failed,
        fmt::format("the OpenCL driver refused {}: {}", code.entry, first_error_in(log)), log);
  }
  check(status, "build a program");
  return program;
}

/// Empty if the driver gives none, or if the context has other devices too.
std::string binary_of(cl_program program) {
  if (query<cl_uint>(driver().program_info, program, CL_PROGRAM_NUM_DEVICES) != 1) return {};
  std::string binary(query<std::size_t>(driver().program_info, program, CL_PROGRAM_BINARY_SIZES),
                     '\0');
  char* bytes = binary.data();
  const cl_int status =
      driver().program_info(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  return status == CL_SUCCESS ? binary : std::string();
}

Owned<cl_program> build_cached(const Context& context, const protocol::KernelCode& code,
                               const std::string& options, const std::string& key) {
  if (context.device.caches_binaries) return build_source(context, code, options);
  if (const auto binary = core::cache_load(binary_cache_kind, key)) {
    if (auto program = build_binary(context, *binary, options)) return program;
  }
  auto program = build_source(context, code, options);
  if (const std::string binary = binary_of(program.get()); !binary.empty()) {
    core::cache_store(binary_cache_kind, key, binary);
  }
  return program;
}

}  // namespace

std::string cache_key(const Description& device, const Code& code) {
  return device.identity + build_options(device, code) + '\n' + code.compiled.code;
}

OpenclKernel::OpenclKernel(const Description& device, SharedProgram program, const Code& code)
    : device_(device),
      program_(std::move(program)),
      entry_(code.compiled.entry),
      passed_through_(code.passed_through),
      takes_dynamic_shared_(!code.passed_through && code.compiled.uses_dynamic_shared),
      kernel_(create()) {
  const auto ask = [&](cl_kernel_work_group_info name) {
    return query<std::size_t>(driver().kernel_info, kernel_.get(), device.id, name);
  };
  max_threads = std::min<std::size_t>(ask(CL_KERNEL_WORK_GROUP_SIZE), device.limits.max_threads);
  static_shared_bytes = ask(CL_KERNEL_LOCAL_MEM_SIZE);
  if (passed_through_) {
    max_block = device.max_work_items;
  } else if (device.understates_work_groups) {
    // Emitted code names its work-group size, and the driver has fitted the registers to that.
    max_threads = device.limits.max_threads;
  }
}

Owned<cl_kernel> OpenclKernel::create() const {
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(driver().create_kernel(program_.get(), entry_.c_str(), &status));
  check(status, "load " + entry_);
  return kernel;
}

void OpenclKernel::set_arguments(cl_kernel kernel, const Launch& launch) const {
  const auto set_argument = driver().set_argument;
  cl_uint index = 0;
  const auto pass = [&](std::size_t size, const void* value) {
    check(set_argument(kernel, index++, size, value), "pass an argument to the kernel");
  };
  for (const Argument& argument : launch.arguments) {
    switch (argument.kind) {
      case Argument::Kind::value: pass(argument.size, argument.bytes); break;
      case Argument::Kind::local: pass(argument.size, nullptr); break;
      case Argument::Kind::pointer: {
        const cl_mem buffer = buffer_of(argument.place);
        const cl_ulong offset = argument.place.offset;
        pass(sizeof(cl_mem), &buffer);
        if (!passed_through_) pass(sizeof offset, &offset);
        break;
      }
    }
  }
  // Local memory cannot be empty.
  if (takes_dynamic_shared_) pass(std::max<std::size_t>(launch.shared_bytes, 1), nullptr);
}

cl_kernel OpenclKernel::reaching(std::span<Memory* const> uses) {
  std::vector<void*> pointers;
  for (const Memory* memory : uses) {
    if (memory->address != 0) pointers.push_back(reinterpret_cast<void*>(memory->address));
  }
  if (pointers.empty()) return kernel_.get();
  if (!reaching_kernel_) reaching_kernel_ = create();
  check(driver().set_execution_info(reaching_kernel_.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                    pointers.size() * sizeof(void*), pointers.data()),
        "tell the driver which buffers the kernel uses");
  return reaching_kernel_.get();
}

cl_int OpenclKernel::enqueue(cl_command_queue queue, const Launch& launch) {
  using Extents = std::array<std::size_t, 3>;
  const Dim3 &grid = launch.grid, &block = launch.block;
  const Extents local =
      passed_through_ ? Extents{block.x, block.y, block.z} : Extents{block.volume(), 1, 1};
  const Extents global{grid.x * local[0], grid.y * local[1], grid.z * local[2]};
  if (const std::size_t largest = std::ranges::max(global); largest > device_.max_global_size) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("the launch has {} threads along one dimension, but the driver of {} "
                            "takes {}: spread the grid over y and z",
                            largest, device_.info.name, device_.max_global_size));
  }

  const std::scoped_lock lock(mutex_);
  const cl_kernel kernel = launch.uses.empty() ? kernel_.get() : reaching(launch.uses);
  set_arguments(kernel, launch);
  return driver().launch(queue, kernel, global.size(), nullptr, global.data(), local.data(), 0,
                         nullptr, nullptr);
}

std::unique_ptr<Kernel> KernelLoader::load(const Context& context, const Code& code) {
  const std::string options = build_options(context.device, code);
  const std::string key = cache_key(context.device, code);

  std::unique_lock lock(mutex_);
  std::erase_if(programs_, [](const auto& entry) { return entry.second.expired(); });
  SharedProgram program = programs_[key].lock();
  if (!program) {
    lock.unlock();
    program = build_cached(context, code.compiled, options, key);
    lock.lock();
    // Emitted code holds one kernel, so only the user's own source is worth remembering.
    if (code.passed_through) programs_[key] = program;
  }
  lock.unlock();
  return std::make_unique<OpenclKernel>(context.device, std::move(program), code);
}

}  // namespace crosswarp::backend::opencl
