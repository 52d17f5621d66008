// Giving each rank of a machine its GPU.
#include <crosswarp/configure.hpp>
#include <crosswarp/mpi.hpp>

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace crosswarp::inline v0::mpi {
namespace {

/// Whether some choice of a list such as "cuda:1,cpu" has a number after its colon.
bool has_device_number(std::string_view spec) {
  const auto is_numbered = [](char first, char second) {
    return first == ':' && std::isdigit(static_cast<unsigned char>(second)) != 0;
  };
  return std::ranges::adjacent_find(spec, is_numbered) != spec.end();
}

/// The devices of the same backend and model, with the same options. Unlike cw::devices, this loads
/// no other backend's driver.
std::vector<Device> devices_like(const Device& device) {
  const DeviceInfo& info = device.info();
  const std::string options = info.id.substr(std::min(info.id.find('/'), info.id.size()));
  std::vector<Device> alike;
  for (std::size_t index = 0;; ++index) {
    try {
      const std::string id = info.backend + ":" + std::to_string(index);
      const DeviceInfo& other = Device::select(id).info();
      if (other.name != info.name || other.platform != info.platform) continue;
      alike.push_back(Device::select(id + options));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_not_found) throw;
      return alike;
    }
  }
}

}  // namespace

Device Communicator::device(std::string_view spec) const {
  const Device first = Device::select(spec);
  const std::string asked(spec.empty() ? configuration().device.value_or("") : spec);
  if (first.info().kind != DeviceKind::gpu || has_device_number(asked)) return first;
  const std::vector<Device> alike = devices_like(first);
  if (alike.empty() || alike.front() != first) return first;
  return alike[static_cast<std::size_t>(local_rank()) % alike.size()];
}

}  // namespace crosswarp::inline v0::mpi
