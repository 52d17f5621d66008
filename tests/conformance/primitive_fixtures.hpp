// What the tests of the scans, the sorts and the other primitives have in common.
#pragma once

#include <fmt/core.h>

#include <limits>

#include "tests/conformance/library_fixtures.hpp"

namespace crosswarp::conformance {

template <typename T>
using Limits = std::numeric_limits<T>;

/// Runs `body` on the device, and on `cpu` again with the kernels that a GPU gets, so that those
/// are tested on every machine.
///
/// Each takes seconds to build there, as kernels do on an OpenCL CPU driver. So in those two cases
/// `every_form` is false, and a test stops after the first few types and shapes. To run them all,
/// name a device with an option, such as cpu/tuning=gpu or opencl:pocl/tuning=scalar_cpu.
inline void with_gpu_kernels_too(Rig& rig, std::string_view test,
                                 void (*body)(Rig&, bool every_form)) {
  const DeviceInfo& info = rig.device.info();
  const bool has_options = info.id.find('/') != std::string::npos;
  body(rig, has_options || info.backend == "cpu" || info.kind == DeviceKind::gpu);
  if (has_options || info.backend != "cpu") return;
  INFO("with tuning=gpu");
  Rig other(Device::select(info.id + "/tuning=gpu"), test);
  body(other, false);
  other.finish();
}

/// A DEVICE_TEST that runs `with_gpu_kernels_too`.
#define PRIMITIVE_TEST(name) CROSSWARP_PRIMITIVE_TEST(name, DOCTEST_ANONYMOUS(primitive_test_))
#define CROSSWARP_PRIMITIVE_TEST(name, body)                   \
  static void body(Rig& rig, bool every_form);                 \
  DEVICE_TEST(name) { with_gpu_kernels_too(rig, name, body); } \
  static void body(Rig& rig, [[maybe_unused]] bool every_form)

/// Counts a skip unless `every_form`.
inline bool goes_on(const Rig& rig, bool every_form) {
  return rig.has(every_form, "a quick build of every type and shape");
}

/// More than one block's share of any primitive on any device, and odd.
inline std::size_t several_blocks() { return sized(300'007, 33'001); }

/// Integers have any value, so that their sums wrap. Floats are small whole numbers, so that their
/// sums are exact and their extremes tie.
template <typename T>
std::vector<T> exact_values(std::size_t count, std::uint64_t seed) {
  if constexpr (std::is_integral_v<T>) {
    return random_values<T>(count, Limits<T>::min(), Limits<T>::max(), seed);
  } else {
    const auto whole = random_values<int>(count, -6, 7, seed);
    return {whole.begin(), whole.end()};
  }
}

/// A copy of `values` that is aligned to no more than an element, and ends at a guard region.
template <typename T>
Buffer<T> upload_unaligned(Rig& rig, const std::vector<T>& values) {
  const Buffer<T> slice = rig.output<T>(values.size() + 1).slice(1, values.size());
  rig.queue.write(slice, values);
  return slice;
}

/// The bytes that the device's pool takes from the driver for `work`.
inline std::size_t scratch_of(const Rig& rig, const std::function<void()>& work) {
  const auto held = [&] {
    const MemoryUse use = rig.device.memory_use();
    return use.live_bytes + use.pooled_bytes;
  };
  rig.queue.finish();
  rig.device.trim_memory();
  const std::size_t before = held();
  work();
  rig.queue.finish();
  return held() - before;
}

/// What another queue reads that waits only for an event after the work so far.
template <typename T>
std::vector<T> download_after_event(const Rig& rig, const Buffer<T>& buffer) {
  const Queue other(rig.device);
  other.wait(rig.queue.record());
  return other.download(buffer);
}

}  // namespace crosswarp::conformance
