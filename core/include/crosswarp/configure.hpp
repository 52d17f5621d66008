// Settings of the whole process.
#pragma once

#include <crosswarp/export.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosswarp::inline v0 {

/// A field that is set overrides its environment variable.
struct Configuration {
  /// CROSSWARP_DEVICE: what Device::select() takes.
  std::optional<std::string> device{};
  /// CROSSWARP_CACHE_DIR: the folder of the kernel cache. Empty keeps the cache in memory.
  std::optional<std::string> cache_dir{};
  /// CROSSWARP_CC: the path of crosswarp-cc.
  std::optional<std::string> compiler{};
  /// CROSSWARP_TRACE: the file to trace compiles, and the queues made from now on, to. Empty is
  /// off.
  std::optional<std::string> trace{};
  /// CROSSWARP_CACHE_MIB: the most that the kernel cache keeps on disk.
  std::optional<std::uint32_t> cache_mib{};
  /// CROSSWARP_COMPILE_SECONDS: how long one run of crosswarp-cc may take. Zero is no limit.
  std::optional<std::uint32_t> compile_seconds{};
  /// CROSSWARP_COMPILE_MIB: how much memory one run of crosswarp-cc may hold. Zero is no limit.
  std::optional<std::uint32_t> compile_mib{};
};

/// Replaces the configuration for the calls that follow. `configure({})` restores the default.
CROSSWARP_API void configure(const Configuration& values);

/// The settings in force: those of `configure`, and the environment's where it left a field unset.
/// Throws if a variable that takes a number holds something else.
CROSSWARP_API Configuration configuration();

/// The library's version: "0.1.0".
CROSSWARP_API std::string_view version();

}  // namespace crosswarp::inline v0
