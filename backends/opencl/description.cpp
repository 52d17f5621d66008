// Finding OpenCL devices, and asking them what they are.
#include "backends/opencl/description.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "embedded/opencl_sources.hpp"

namespace crosswarp::backend::opencl {
namespace {

using protocol::OpenclFlavour;

/// CUDA's limits. A device may allow more, but a program that used it would not be portable.
constexpr std::size_t max_threads = 1024;
constexpr std::size_t max_block_depth = 64;
constexpr std::uint32_t max_grid_width = 0x7fffffff;
constexpr std::uint32_t max_nvidia_grid_height = 65535;

/// While it lives, new threads get large stacks. PoCL starts its workers with the default size, and
/// keeps the private memory of a whole block on one worker's stack.
class LargeStacks {
 public:
  static constexpr std::size_t bytes = std::size_t{64} << 20;

  LargeStacks() {
    pthread_getattr_default_np(&attributes_);
    pthread_attr_getstacksize(&attributes_, &usual_bytes_);
    set_default(std::max(bytes, usual_bytes_));
  }
  LargeStacks(const LargeStacks&) = delete;
  LargeStacks& operator=(const LargeStacks&) = delete;
  ~LargeStacks() {
    set_default(usual_bytes_);
    pthread_attr_destroy(&attributes_);
  }

 private:
  void set_default(std::size_t size) {
    pthread_attr_setstacksize(&attributes_, size);
    pthread_setattr_default_np(&attributes_);
  }

  pthread_attr_t attributes_{};
  std::size_t usual_bytes_ = 0;
};

/// Khronos's loader splits this list of drivers where it lies in the environment, so a child
/// process would find only the first.
class KeptDriverList {
 public:
  KeptDriverList() = default;
  KeptDriverList(const KeptDriverList&) = delete;
  KeptDriverList& operator=(const KeptDriverList&) = delete;
  ~KeptDriverList() {
    if (place_ != nullptr && list_ != place_) list_.copy(place_, list_.size());
  }

 private:
  char* place_ = std::getenv("OCL_ICD_FILENAMES");
  std::string list_ = place_ != nullptr ? place_ : "";
};

template <typename T>
T ask(cl_device_id id, cl_device_info name) {
  return query<T>(driver().device_info, id, name);
}

/// For what only some versions of a driver know. Zero if this one does not.
template <typename T>
T ask_optional(cl_device_id id, cl_device_info name) {
  T value{};
  return driver().device_info(id, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

/// 12 is OpenCL 1.2.
int version_of(cl_device_id id) {
  int major = 0, minor = 0;
  std::sscanf(ask<std::string>(id, CL_DEVICE_VERSION).c_str(), "OpenCL %d.%d", &major, &minor);
  return 10 * major + minor;
}

bool is_gpu(cl_device_id id) {
  return (ask<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

bool is_usable(cl_device_id id) {
  return ask_optional<cl_bool>(id, CL_DEVICE_AVAILABLE) != CL_FALSE &&
         ask_optional<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE &&
         version_of(id) >= 12;
}

/// The list that clGetPlatformIDs or clGetDeviceIDs gives. Both fail if it is empty, and one broken
/// driver must not hide the others.
template <typename T, typename Function, typename... Arguments>
std::vector<T> list(Function function, Arguments... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<T> items(count);
  if (function(arguments..., count, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

class Extensions {
 public:
  explicit Extensions(cl_device_id id)
      : names_(" " + ask<std::string>(id, CL_DEVICE_EXTENSIONS) + " ") {}

  bool has(const std::string& name) const {
    return names_.find(" " + name + " ") != std::string::npos;
  }

 private:
  std::string names_;
};

Vendor vendor_of(cl_device_id id) {
  switch (ask<cl_uint>(id, CL_DEVICE_VENDOR_ID)) {
    case 0x10de: return Vendor::nvidia;
    case 0x1002:
    case 0x1022: return Vendor::amd;
    case 0x8086: return Vendor::intel;
    default: return Vendor::other;
  }
}

DeviceInfo read_info(cl_device_id id, cl_platform_id platform) {
  const auto platform_text = [&](cl_platform_info name) {
    return query<std::string>(driver().platform_info, platform, name);
  };
  const bool is_cpu = (ask<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;

  DeviceInfo info;
  info.name = ask<std::string>(id, CL_DEVICE_NAME);
  info.kind = is_cpu ? DeviceKind::cpu : is_gpu(id) ? DeviceKind::gpu : DeviceKind::other;
  info.vendor = vendor_of(id);
  info.vendor_name = ask<std::string>(id, CL_DEVICE_VENDOR);
  info.platform = platform_text(CL_PLATFORM_NAME);
  // Nobody knows it by its full name, and users choose devices by part of this one.
  if (info.platform == "Portable Computing Language") info.platform = "PoCL";
  info.driver = ask<std::string>(id, CL_DRIVER_VERSION);
  info.compute_units = ask<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  if (is_cpu) {
    info.vector_bytes = sizeof(float) * ask<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  }
  info.memory_bytes = ask<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  return info;
}

Capabilities read_capabilities(cl_device_id id, const Extensions& extensions) {
  const auto single = ask<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  const bool shares_memory =
      driver().allocate_shared.function != nullptr && version_of(id) >= 20 &&
      (ask_optional<cl_device_svm_capabilities>(id, CL_DEVICE_SVM_CAPABILITIES) &
       CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
  return {.fp64 = extensions.has("cl_khr_fp64"),
          .int64_atomics = extensions.has("cl_khr_int64_base_atomics"),
          .device_addresses = shares_memory && ask<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) == 64,
          .correctly_rounded_division = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
          .float_denormals = (single & CL_FP_DENORM) != 0};
}

void read_limits(Description& device) {
  const cl_device_id id = device.id;
  std::vector<std::size_t> items(ask<cl_uint>(id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(driver().device_info(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, items.size() * sizeof(std::size_t),
                             items.data(), nullptr),
        "describe the device");
  items.resize(3, 1);
  for (std::size_t& extent : items) extent = std::min(extent, max_threads);

  device.max_work_items = {items[0], items[1], items[2]};
  device.has_wide_offsets = ask<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) == 64;
  device.max_global_size = device.has_wide_offsets ? std::numeric_limits<std::uint64_t>::max()
                                                   : std::numeric_limits<std::uint32_t>::max();
  device.limits = {.max_threads = static_cast<std::uint32_t>(
                       std::min(items[0], ask<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE))),
                   .max_grid = {max_grid_width, max_grid_width, max_grid_width},
                   .max_shared_bytes = ask<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
                   .max_allocation_bytes = ask<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
  device.max_local_with_argument = device.limits.max_shared_bytes;
}

void adapt_to_nvidia(Description& device) {
  device.info.architecture =
      fmt::format("sm_{}{}", ask<cl_uint>(device.id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                  ask<cl_uint>(device.id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  device.limits.max_grid = {max_grid_width, max_nvidia_grid_height, max_nvidia_grid_height};
  device.flavours.push_back(OpenclFlavour::nvidia);
  device.reads_ptx = true;
  device.understates_work_groups = true;
  // The driver reports 48 KiB, but on Hopper it lets local arrays take all that CUDA allows.
  const long release = std::strtol(device.info.driver.c_str(), nullptr, 10);
  if (device.info.architecture == "sm_90" && release >= 580) {
    device.limits.max_shared_bytes = std::size_t{227} * 1024;
  }
}

void adapt_to_pocl(Description& device) {
  device.caches_binaries = true;
  if (device.info.kind != DeviceKind::cpu) return;
  // It emulates sub-groups as local memory does, but wrongly where the last one is not full.
  device.flavours.clear();
  device.max_private_bytes = LargeStacks::bytes / 4 * 3;
  device.source_prefix = embedded::opencl_sources().at("pocl_mends.cl");
}

void adapt_to_oclgrind(Description& device) {
  // Its optimiser makes operations that it cannot simulate, and accesses that the source lacks.
  device.build_options = " -cl-opt-disable";
  device.source_prefix = embedded::opencl_sources().at("oclgrind_mends.cl");
  take_turns_from_now_on();
}

void adapt_to_rocm(Description& device) {
  // The device's name is its architecture with features: "gfx90a:sramecc+:xnack-".
  device.info.architecture = device.info.name.substr(0, device.info.name.find(':'));
  std::array<char, 256> board{};
  driver().device_info(device.id, CL_DEVICE_BOARD_NAME_AMD, board.size() - 1, board.data(),
                       nullptr);
  if (board[0] != '\0') device.info.name = fmt::format("{} ({})", board.data(), device.info.name);

  // The standard query gives the default, which a kernel's reqd_work_group_size overrides.
  const auto largest = ask_optional<std::size_t>(device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD);
  device.limits.max_threads =
      std::clamp<std::size_t>(largest, device.limits.max_threads, max_threads);
  device.max_global_size = std::numeric_limits<std::uint32_t>::max();
  device.flavours.push_back(OpenclFlavour::amd);
}

}  // namespace

std::vector<cl_device_id> find_devices() {
  const LargeStacks stacks;
  const KeptDriverList drivers;
  const auto platforms = list<cl_platform_id>(driver().platforms);
  if (platforms.empty()) {
    throw Error(ErrorCode::device_not_found,
                "no OpenCL driver is installed, or none can be loaded");
  }
  std::vector<cl_device_id> devices;
  for (const cl_platform_id platform : platforms) {
    const auto all = list<cl_device_id>(driver().devices, platform, CL_DEVICE_TYPE_ALL);
    std::ranges::copy_if(all, std::back_inserter(devices), is_usable);
  }
  if (devices.empty()) {
    throw Error(ErrorCode::device_not_found,
                "the OpenCL drivers find no device that can build OpenCL C 1.2");
  }
  std::vector<cl_device_id> gpus_first;
  std::ranges::copy_if(devices, std::back_inserter(gpus_first), is_gpu);
  std::ranges::remove_copy_if(devices, std::back_inserter(gpus_first), is_gpu);
  return gpus_first;
}

Description describe_device(cl_device_id id) {
  const Extensions extensions(id);
  Description device{.id = id, .platform = ask<cl_platform_id>(id, CL_DEVICE_PLATFORM)};
  device.info = read_info(id, device.platform);
  device.capabilities = read_capabilities(id, extensions);
  device.identity =
      fmt::format("{}\n{}\n{}\n{}\n", device.info.name, device.info.driver, device.info.platform,
                  query<std::string>(driver().platform_info, device.platform, CL_PLATFORM_VERSION));
  read_limits(device);

  // Other drivers run on these vendors' GPUs too, and have none of their builtins.
  if (device.info.platform == "NVIDIA CUDA") adapt_to_nvidia(device);
  if (device.info.kind == DeviceKind::gpu && device.info.platform.starts_with("AMD Accelerated")) {
    adapt_to_rocm(device);
  }
  if (extensions.has("cl_khr_subgroup_shuffle") && extensions.has("cl_khr_subgroup_ballot")) {
    device.flavours.push_back(OpenclFlavour::sub_groups);
  }
  if (device.info.platform == "PoCL") adapt_to_pocl(device);
  if (device.info.kind == DeviceKind::cpu && device.info.platform.starts_with("Intel")) {
    device.source_prefix = embedded::opencl_sources().at("intel_mends.cl");
  }
  if (device.info.platform == "Oclgrind") adapt_to_oclgrind(device);

  // Blocks are flattened, so only their volume counts.
  const std::size_t threads = device.limits.max_threads;
  device.limits.max_block = {threads, threads, std::min(threads, max_block_depth)};
  return device;
}

}  // namespace crosswarp::backend::opencl
