// Runs kernels on several devices and compares the results, in a process that may crash or hang.
//
// The caller must not have opened a device: drivers do not survive a fork.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/differential/syntax.hpp"

namespace crosswarp::differential {

struct Panel {
  /// Selectors, or "nvrtc" for `cuda` with NVIDIA's compiler. The first is the judge.
  std::vector<std::string> devices;
  unsigned timeout_seconds = 60;  ///< For one kernel on one device.
};

struct Failure {
  enum class Kind : std::uint8_t { unparsed, error, crash, timeout, mismatch };

  Kind kind = Kind::crash;
  std::size_t kernel = 0;
  std::size_t device = 0;
  std::string message;
};

/// Compiles the kernels as one program, and stops at the first that fails.
std::optional<Failure> first_failure(std::span<const TestKernel> kernels, const Panel& panel);

/// Why the device cannot be opened, if it cannot.
std::optional<std::string> absence_of(const std::string& device);

}  // namespace crosswarp::differential
