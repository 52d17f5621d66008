// The kinds of device that the tuning tables tell apart.
#pragma once

#include <crosswarp/device.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace crosswarp::kernels {

enum class DeviceClass : std::uint8_t {
  gpu,         ///< Wants many blocks of 256 threads or so, and 16-byte accesses.
  vector_cpu,  ///< A warp is a vector, so neighbouring threads should touch neighbouring elements.
  scalar_cpu,  ///< Threads take turns, so one thread should do a block's work. It suits any device.
};

inline DeviceClass class_of(const Device& device) {
  const std::string& asked = device.info().tuning;
  if (asked == "gpu") return DeviceClass::gpu;
  if (asked == "vector_cpu") return DeviceClass::vector_cpu;
  if (asked == "scalar_cpu") return DeviceClass::scalar_cpu;
  if (device.info().kind != DeviceKind::cpu) {
    return device.limits().max_threads >= 256 ? DeviceClass::gpu : DeviceClass::scalar_cpu;
  }
  return device.warp_mode() == WarpMode::host_vectors ? DeviceClass::vector_cpu
                                                      : DeviceClass::scalar_cpu;
}

/// "256x8x4096": what the tuner calls a row with these numbers.
inline std::string row_name(std::initializer_list<std::size_t> numbers) {
  std::string name;
  for (const std::size_t number : numbers) {
    name.append(name.empty() ? "" : "x").append(std::to_string(number));
  }
  return name;
}

}  // namespace crosswarp::kernels
