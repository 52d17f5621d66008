// How the shared kernels take part in bundles.
//
// A launcher chooses among more template instances than are worth compiling ahead of time. Each
// family therefore lists a few that together serve every input, and keeps to those while
// `only_bundled()` holds.
#pragma once

#include <crosswarp/device.hpp>
#include <crosswarp/dim3.hpp>
#include <crosswarp/kernel.hpp>
#include <crosswarp/types.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

/// `name<arguments>` from `family`/`name`.cu, and the devices that launch it.
struct Instance {
  DeviceClass device;
  std::string_view family;
  std::string_view name;
  std::string arguments;
  Dim3 block;
  /// Empty, or the first of NVIDIA's architectures that it is for.
  std::string_view architecture{};
  /// Whether its code improves with each architecture. If not, the oldest one's serves them all.
  bool follows_architecture = false;
  /// Set if it is only for CPUs with 64-byte vectors, or only for the others.
  std::optional<bool> for_wide_vectors{};
  std::map<std::string, std::string> headers{};
};
using Instances = std::vector<Instance>;

// Each adds what its operation launches for elements of one type.
void add_gemm_instances(Instances& all, Scalar input);
void add_gemv_instances(Instances& all, Scalar scalar);
void add_histogram_instances(Instances& all, Scalar scalar);
void add_line_instances(Instances& all, Scalar scalar);
void add_random_instances(Instances& all, Scalar scalar);
void add_reduce_instances(Instances& all, Scalar scalar);
void add_scan_instances(Instances& all, Scalar scalar);
void add_sort_instances(Instances& all, Scalar key);
void add_sort_pairs_instances(Instances& all, Scalar key);
void add_transpose_instances(Instances& all, Scalar scalar);
/// Those of `add_up_chunks`, which are among the reductions'.
void add_chunk_sum_instances(Instances& all, Scalar scalar);

/// Whether the process has bundles, and no compiler to make what they lack.
bool only_bundled();

/// Whether a bundle has code of `instance` for the device.
bool is_bundled(const Device& device, std::string_view instance);

/// The instance from a bundle if one has it, and else compiled from `family`/`name`.cu. Throws
/// Error (not_found), saying what to bundle, if it can be had in neither way.
Kernel make_instance(const Device& device, std::string_view family, std::string_view name,
                     const std::string& instance, std::map<std::string, std::string> headers = {});

}  // namespace crosswarp::kernels
