// Building OpenCL C through the cache of the driver's binaries, and calling its kernels.
#include "backends/opencl/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "backends/compiler_log.hpp"
#include "backends/opencl/memory.hpp"
#include "core/cache.hpp"
#include "embedded/opencl_sources.hpp"

namespace crosswarp::backend::opencl {
namespace {

/// The alignment of OpenCL's largest type.
constexpr std::size_t widest_alignment = 128;

using Extents = std::array<std::size_t, 3>;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

std::string build_options(const Description& device, const Code& code) {
  // crosswarp-cc has reported the warnings, and some drivers would print them.
  std::string options = "-cl-std=CL1.2 -w";
  if (code.fast_math) {
    // Not -cl-fast-relaxed-math: CUDA's fast math keeps infinities.
    options += " -cl-mad-enable";
  } else if (device.capabilities.correctly_rounded_division) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  return options.append(device.build_options);
}

std::string key_for(const Description& device, const protocol::KernelCode& code,
                    const std::string& options) {
  return fmt::format("{}{}\n{}{}", device.identity, options, device.source_prefix, code.code);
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
  const std::string source = std::string(context.device.source_prefix) + code.code;
  const char* text = source.c_str();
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
                               const std::string& options) {
  if (context.device.caches_binaries) return build_source(context, code, options);
  const std::string key = key_for(context.device, code, options);
  if (const auto binary = core::cache_load(binary_cache_kind, key)) {
    if (auto program = build_binary(context, *binary, options)) return program;
  }
  auto program = build_source(context, code, options);
  if (const std::string binary = binary_of(program.get()); !binary.empty()) {
    core::cache_store(binary_cache_kind, key, binary);
  }
  return program;
}

/// A driver may choose each kernel's sub-group size, so the self-test does not speak for all.
void check_sub_groups(const Description& device, cl_kernel kernel, const Code& code) {
  const auto ask = driver().sub_group_info;
  if (code.passed_through || !code.block || ask.function == nullptr ||
      code.compiled.code.find("cw_warp_sized_sub_groups") == std::string::npos) {
    return;
  }
  const std::size_t threads = code.block->volume();
  std::size_t lanes = 0;
  if (ask(kernel, device.id, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof threads, &threads,
          sizeof lanes, &lanes, nullptr) != CL_SUCCESS ||
      lanes % 32 == 0 || lanes >= threads) {
    return;
  }
  throw CompileError(ErrorCode::unsupported,
                     fmt::format("the OpenCL driver gave {} sub-groups of {} work-items, which do "
                                 "not hold a warp: add /warp=local_memory to the device's name",
                                 code.compiled.entry, lanes),
                     "");
}

/// Queues the range in pieces that the driver takes, first blocks first.
cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, const Extents& global,
                     const Extents& local, std::uint64_t longest) {
  Extents start{};
  while (true) {
    Extents size{};
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
      const std::size_t rest = global[axis] - start[axis];
      size[axis] = rest <= longest ? rest : longest / local[axis] * local[axis];
    }
    const cl_int status = making_room([&] {
      return driver().launch(queue, kernel, size.size(), size == global ? nullptr : start.data(),
                             size.data(), local.data(), 0, nullptr, nullptr);
    });
    if (status != CL_SUCCESS) return status;
    for (std::size_t axis = 0; (start[axis] += size[axis]) == global[axis];) {
      start[axis] = 0;
      if (++axis == start.size()) return CL_SUCCESS;
    }
  }
}

}  // namespace

std::string cache_key(const Description& device, const Code& code) {
  return key_for(device, code.compiled, build_options(device, code));
}

OpenclKernel::OpenclKernel(const Context& context, SharedProgram program, const Code& code)
    : context_(context),
      code_(code.compiled),
      options_(build_options(context.device, code)),
      passed_through_(code.passed_through),
      plain_{std::move(program)} {
  const Description& device = context.device;
  plain_.kernel = create(plain_);
  check_sub_groups(device, plain_.kernel.get(), code);
  const auto ask = [&](cl_kernel_work_group_info name) {
    return query<std::size_t>(driver().kernel_info, plain_.kernel.get(), device.id, name);
  };
  max_threads = std::min<std::size_t>(ask(CL_KERNEL_WORK_GROUP_SIZE), device.limits.max_threads);
  static_shared_bytes = ask(CL_KERNEL_LOCAL_MEM_SIZE);
  // Dynamic shared memory starts at the next boundary, and NVIDIA's driver keeps a byte for itself.
  if (code_.uses_dynamic_shared || passed_through_) {
    static_shared_bytes = round_up(static_shared_bytes, widest_alignment);
  }
  if (passed_through_) {
    max_block = device.max_work_items;
  } else if (device.understates_work_groups) {
    // Emitted code names its work-group size, and the driver has fitted the registers to that.
    max_threads = device.limits.max_threads;
  }
  const bool may_split = device.has_wide_offsets && device.max_global_size != UINT64_MAX;
  if (!may_split && !(code_.uses_dynamic_shared && device.reads_ptx)) code_.code = {};
}

Owned<cl_kernel> OpenclKernel::create(const Variant& variant) const {
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(
      driver().create_kernel(variant.program.get(), code_.entry.c_str(), &status));
  check(status, "load " + code_.entry);
  return kernel;
}

/// Zero if an argument can hold the launch's dynamic shared memory.
std::size_t OpenclKernel::array_bytes_for(const Launch& launch) const {
  const Description& device = context_.device;
  if (!code_.uses_dynamic_shared || !device.reads_ptx ||
      static_shared_bytes + launch.shared_bytes <= device.max_local_with_argument) {
    return 0;
  }
  // Sizes that are nearly the same share a build.
  return std::min(round_up(std::max<std::size_t>(launch.shared_bytes, 1), 1024),
                  device.limits.max_shared_bytes - static_shared_bytes);
}

OpenclKernel::Variant& OpenclKernel::variant_with_array(std::size_t bytes) {
  Variant& variant = with_array_[bytes];
  if (!variant.kernel) {
    const std::string options = fmt::format("{} -DCW_DYNAMIC_SHARED_BYTES={}", options_, bytes);
    variant.program = build_cached(context_, code_, options);
    variant.kernel = create(variant);
  }
  return variant;
}

OpenclKernel::Variant& OpenclKernel::variant_in_pieces(Dim3 grid) {
  if (in_pieces_.kernel && grid == grid_in_pieces_) return in_pieces_;
  protocol::KernelCode code = code_;
  code.code.insert(0, embedded::opencl_sources().at("split_launch.cl"));
  Variant variant{build_cached(context_, code,
                               fmt::format("{} -DCW_GRID_X={} -DCW_GRID_Y={} -DCW_GRID_Z={}",
                                           options_, grid.x, grid.y, grid.z))};
  variant.kernel = create(variant);
  grid_in_pieces_ = grid;
  return in_pieces_ = std::move(variant);
}

void OpenclKernel::set_arguments(cl_kernel kernel, const Launch& launch, bool has_array) const {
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
  if (has_array) {
    const cl_uint unused = 0;
    pass(sizeof unused, &unused);
  } else if (code_.uses_dynamic_shared) {
    // Local memory cannot be empty.
    pass(std::max<std::size_t>(launch.shared_bytes, 1), nullptr);
  }
}

cl_kernel OpenclKernel::reaching(Variant& variant, std::span<Memory* const> uses) const {
  std::vector<void*> pointers;
  for (const Memory* memory : uses) {
    if (memory->address != 0) pointers.push_back(reinterpret_cast<void*>(memory->address));
  }
  if (pointers.empty()) return variant.kernel.get();
  if (!variant.reaching_kernel) variant.reaching_kernel = create(variant);
  check(driver().set_execution_info(variant.reaching_kernel.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                    pointers.size() * sizeof(void*), pointers.data()),
        "tell the driver which buffers the kernel uses");
  return variant.reaching_kernel.get();
}

cl_int OpenclKernel::enqueue(cl_command_queue queue, const Launch& launch) {
  const Description& device = context_.device;
  const Dim3 &grid = launch.grid, &block = launch.block;
  const Extents local =
      passed_through_ ? Extents{block.x, block.y, block.z} : Extents{block.volume(), 1, 1};
  const Extents global{grid.x * local[0], grid.y * local[1], grid.z * local[2]};
  const std::size_t largest = std::ranges::max(global);
  const bool splits = largest > device.max_global_size;
  if (splits && !device.has_wide_offsets) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("the launch has {} threads along one dimension, but the driver of {} "
                            "takes {}: spread the grid over y and z",
                            largest, device.info.name, device.max_global_size));
  }

  const std::scoped_lock lock(mutex_);
  const std::size_t array_bytes = array_bytes_for(launch);
  Variant& variant = splits             ? variant_in_pieces(grid)
                     : array_bytes != 0 ? variant_with_array(array_bytes)
                                        : plain_;
  const cl_kernel kernel = reaching(variant, launch.uses);
  set_arguments(kernel, launch, array_bytes != 0);
  return enqueue_range(queue, kernel, global, local, device.max_global_size);
}

std::unique_ptr<Kernel> KernelLoader::load(const Context& context, const Code& code) {
  if (code.compiled.arena_bytes > context.device.max_private_bytes) {
    throw Error(
        ErrorCode::limit_exceeded,
        fmt::format("the block's threads have {} bytes of private arrays, but the driver of "
                    "{} has room for {}: use a smaller block",
                    code.compiled.arena_bytes, context.device.info.name,
                    context.device.max_private_bytes));
  }
  const std::string options = build_options(context.device, code);
  const std::string key = cache_key(context.device, code);

  std::unique_lock lock(mutex_);
  std::erase_if(programs_, [](const auto& entry) { return entry.second.expired(); });
  SharedProgram program = programs_[key].lock();
  if (!program) {
    lock.unlock();
    program = build_cached(context, code.compiled, options);
    lock.lock();
    // Emitted code holds one kernel, so only the user's own source is worth remembering.
    if (code.passed_through) programs_[key] = program;
  }
  lock.unlock();
  return std::make_unique<OpenclKernel>(context, std::move(program), code);
}

}  // namespace crosswarp::backend::opencl
