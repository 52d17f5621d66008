// What a conformance test is written with. A test runs once on each device:
//
//   DEVICE_TEST("saxpy scales and adds") {
//     const auto x = random_values<float>(100, -1, 1);
//     const auto y = rig.output<float>(100);
//     rig.launch(rig.kernel("saxpy.cu", "saxpy"), {.grid = 2, .block = 64}, rig.upload(x), y, 100);
//     rig.expect(y, reference(x), {.relative = 1e-6});
//   }
//
// Kernels lie in kernels/; catalogue.hpp there has their conventions.
#pragma once

#include <doctest/doctest.h>

#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>

#include <cstdint>
#include <cstring>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#define DEVICE_TEST(name) CROSSWARP_DEVICE_TEST(name, DOCTEST_ANONYMOUS(device_test_))
#define CROSSWARP_DEVICE_TEST(name, body)                                    \
  static void body(::crosswarp::conformance::Rig& rig);                      \
  TEST_CASE(name) { ::crosswarp::conformance::on_every_device(name, body); } \
  static void body([[maybe_unused]] ::crosswarp::conformance::Rig& rig)

namespace crosswarp::conformance {

using Place = std::source_location;

/// Fills outputs before a launch, and the guard regions around every buffer.
inline constexpr unsigned char poison_byte = 0xDB;

/// What an element of an output holds if no kernel wrote it.
template <typename T>
T poison() {
  T value;
  std::memset(static_cast<void*>(&value), poison_byte, sizeof value);
  return value;
}

/// A float passes within `absolute + relative * |wanted|`. With both zero, zero's sign counts too.
/// A NaN matches any NaN.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// Fails the test, with the first difference and their number, unless the elements match.
void compare_elements(std::span<const std::byte> got, std::span<const std::byte> wanted,
                      Scalar scalar, std::size_t element_size, Tolerance tolerance, Place place);

template <typename T>
void expect_values(const std::vector<T>& got, const std::type_identity_t<std::vector<T>>& wanted,
                   Tolerance tolerance = {}, Place place = Place::current()) {
  compare_elements(std::as_bytes(std::span(got)), std::as_bytes(std::span(wanted)), scalar_of<T>(),
                   sizeof(T), tolerance, place);
}

/// One test's means on one device. When the test ends, the guard regions of its buffers are
/// checked.
class Rig {
 public:
  Rig(const Device& tested, std::string_view test);

  /// A new program from a file of kernels/, with fresh variables.
  Program program(std::string_view file, CompileOptions options = {}) const;
  /// A kernel of that file's one shared program. An instance must have its line in the file.
  Kernel kernel(std::string_view file, const std::string& name) const;

  /// `count` poisoned elements between guard regions.
  template <typename T>
  Buffer<T> output(std::size_t count, Place place = Place::current()) {
    return guarded(count * sizeof(T), place).template as<T>();
  }

  /// A copy of `values` between guard regions.
  template <typename T>
  Buffer<T> upload(const std::vector<T>& values, Place place = Place::current()) {
    const Buffer<T> buffer = output<T>(values.size(), place);
    queue.write(buffer, values);
    return buffer;
  }

  template <typename... Arguments>
  void launch(const Kernel& kernel, const Launch& shape, const Arguments&... arguments) const {
    queue.launch(kernel, shape, arguments...);
  }

  /// Downloads the buffer and compares it. Structs are compared as bytes, padding included.
  template <typename T>
  void expect(const Buffer<T>& buffer, const std::vector<std::remove_const_t<T>>& wanted,
              Tolerance tolerance = {}, Place place = Place::current()) const {
    expect_values(queue.download(buffer), wanted, tolerance, place);
  }

  /// Unless `present`, counts a skip for want of `capability`. The test should then return, or
  /// leave out the part that needs it.
  [[nodiscard]] bool has(bool present, std::string_view capability) const;

  /// Throws unless all work succeeded, and fails the test if a guard region was written.
  void finish() const;

  const Device device;
  const Queue queue;

 private:
  struct Guarded {
    Buffer<std::byte> whole;
    Place place;
  };

  Buffer<std::byte> guarded(std::size_t size, Place place);

  std::string_view test_;
  std::vector<Guarded> buffers_;
};

/// The devices of CROSSWARP_TEST_DEVICES; without it, all that are present.
const std::vector<Device>& tested_devices();

/// Runs `body` on each, even if it fails on one. Failures name the device.
void on_every_device(std::string_view test, void (*body)(Rig&));

/// `small` if CROSSWARP_TEST_SMALL is set, as for a simulated device; otherwise `full`.
std::size_t sized(std::size_t full, std::size_t small);

/// Collects what reaches standard output, from a driver too, for as long as it lives.
class CapturedOutput {
 public:
  CapturedOutput();
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput();

  /// Ends the capture, and gives its lines without their ends. Finish the queue first.
  std::vector<std::string> lines();

 private:
  void restore();

  int file_;
  int original_;
};

/// The next of a sequence of evenly spread bits (SplitMix64).
std::uint64_t next_random(std::uint64_t& state);

/// Numbers from `low` to `high`, which are the same on every machine.
template <typename T>
std::vector<T> random_values(std::size_t count, std::type_identity_t<T> low,
                             std::type_identity_t<T> high, std::uint64_t seed = 1) {
  std::vector<T> values(count);
  for (T& value : values) {
    const std::uint64_t bits = next_random(seed);
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(low + (double(high) - low) * (double(bits >> 11) * 0x1p-53));
    } else {
      const std::uint64_t span = std::uint64_t(high) - std::uint64_t(low) + 1;
      const std::uint64_t chosen = std::uint64_t(low) + (span == 0 ? bits : bits % span);
      value = static_cast<T>(chosen);
    }
  }
  return values;
}

/// `element(0)` to `element(count - 1)`.
template <typename T, typename Function>
std::vector<T> tabulate(std::size_t count, const Function& element) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(element(static_cast<int>(i)));
  return values;
}

}  // namespace crosswarp::conformance
