// What an OpenCL device is and can do, and where its driver needs special care.
#pragma once

#include "backends/opencl/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::opencl {

struct Description {
  cl_device_id id = nullptr;
  cl_platform_id platform = nullptr;
  DeviceInfo info;
  Capabilities capabilities;
  DeviceLimits limits;

  /// Names the device and its driver in cache keys.
  std::string identity;
  /// The flavours that the device may have, best first, without local memory.
  std::vector<protocol::OpenclFlavour> flavours;
  /// For work-groups that are not flattened.
  Dim3 max_work_items;
  /// Along one dimension of what is queued at once.
  std::uint64_t max_global_size = 0;
  /// Whether a global offset can lie past that, so that a longer launch can go in pieces.
  bool has_wide_offsets = false;

  /// The most local memory of a kernel that takes some as an argument. May be below the limit.
  std::size_t max_local_with_argument = 0;
  /// The most that a block's private arrays can hold together.
  std::uint64_t max_private_bytes = UINT64_MAX;
  /// Goes in front of every source.
  std::string_view source_prefix;
  /// Follow the usual options of a build.
  std::string_view build_options;

  /// Whether the driver's compiler takes inline PTX.
  bool reads_ptx = false;
  /// NVIDIA's driver says that every kernel is limited to 256 work-items, and runs more.
  bool understates_work_groups = false;
  /// PoCL has a disk cache, and the binaries that it hands out are not tuned to a work-group size.
  bool caches_binaries = false;
};

/// The devices of all platforms that can build OpenCL C 1.2, GPUs first. Throws to say why there
/// is none.
std::vector<cl_device_id> find_devices();

Description describe_device(cl_device_id id);

/// A device with its context, which lasts as long as the process.
struct Context {
  const Description& device;
  cl_context handle = nullptr;
  /// For mapping and placing new memory, which belongs to no other queue.
  cl_command_queue service_queue = nullptr;
};

}  // namespace crosswarp::backend::opencl
