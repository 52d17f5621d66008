// A CUDA driver and an OpenCL driver that need no GPU, and fail when a test tells them to.
//
// One library holds both. Their memory is the host's, commands are done at once, and kernels do
// nothing. They serve one thread. The OpenCL one has the limits of ROCm on gfx90a.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::tests {

struct FakeDrivers {
  /// A device that is lost stays so, and so does its context, so tests need many.
  static constexpr unsigned devices = 1500;
  /// Little, since each queue's buffer for messages is a share of it.
  static constexpr std::size_t memory_bytes = 10 << 20;
  /// They go by name, since only small numbers select by index.
  static std::string name_of(std::size_t index) { return "fake" + std::to_string(index) + "gpu"; }

  /// Gives the status with which a call fails, or zero. Calls that free something always succeed.
  std::function<int(std::string_view call)> on_call;
  int cuda_version = 13000;
  bool gives_binaries = false;
  std::size_t sub_group_size = 64;

  /// How many objects of each kind exist.
  std::map<std::string, int> live;
  std::size_t live_bytes = 0;
  /// What a real driver would have answered with a crash, a hang or a wrong result.
  std::vector<std::string> misuses;

  std::string last_code;     ///< The PTX or OpenCL C that came last.
  std::string last_options;  ///< Of the last OpenCL build.
  struct Range {
    std::array<std::size_t, 3> offset, global, local;
  };
  std::vector<Range> ranges;  ///< Of all OpenCL launches.
};

extern "C" __attribute__((visibility("default"))) FakeDrivers* crosswarp_fake_drivers();

}  // namespace crosswarp::tests
