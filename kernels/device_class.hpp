// The kinds of device that the tuning tables tell apart.
#pragma once

#include <crosswarp/device.hpp>

#include <algorithm>
#include <cstdint>

namespace crosswarp::kernels {

enum class DeviceClass : std::uint8_t {
  gpu,         ///< Wants many blocks of 256 threads or so, and 16-byte accesses.
  vector_cpu,  ///< A warp is a vector, so neighbouring threads should touch neighbouring elements.
  scalar_cpu,  ///< Threads take turns, so one thread should do a block's work. It suits any device.
};

inline DeviceClass class_of(const Device& device) {
  if (device.info().kind != DeviceKind::cpu) {
    return device.limits().max_threads >= 256 ? DeviceClass::gpu : DeviceClass::scalar_cpu;
  }
  return device.warp_mode() == WarpMode::host_vectors ? DeviceClass::vector_cpu
                                                      : DeviceClass::scalar_cpu;
}

/// The device's row of a table that has one for each class.
template <typename Table>
const auto& row_for(const Device& device, const Table& table) {
  return *std::ranges::find(table, class_of(device), &Table::value_type::device);
}

}  // namespace crosswarp::kernels
