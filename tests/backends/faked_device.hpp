// Devices of the fake drivers.
#pragma once

#include "tests/backends/fake_drivers/control.hpp"
#include "tests/backends/tested_device.hpp"

namespace crosswarp::tests {

/// Puts the fake drivers in place of the real ones. Call it before any device is selected.
FakeDrivers& fake_drivers();

/// A fixture. A test ends with no failure pending, and without a misuse of the drivers.
struct Faked {
  Faked() = default;
  Faked(const Faked&) = delete;
  Faked& operator=(const Faked&) = delete;
  ~Faked();

  /// One that nothing has used. `family` is a backend with any options: "opencl/svm=off".
  static Device fresh_device(std::string_view family);
  /// From now on, each call of that name fails with `status`.
  void fail(std::string_view call, int status) const;

  FakeDrivers& drivers = fake_drivers();
};

}  // namespace crosswarp::tests
