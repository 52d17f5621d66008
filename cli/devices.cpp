// `crosswarp devices`: what there is to run on, and why a backend is missing.

#include <fmt/core.h>

#include <crosswarp/device.hpp>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"

namespace crosswarp::cli {
namespace {

const char* name_of(DeviceKind kind) {
  if (kind == DeviceKind::other) return "other";
  return kind == DeviceKind::gpu ? "gpu" : "cpu";
}

Json describe(const Device& device) {
  const DeviceInfo& info = device.info();
  const DeviceLimits& limits = device.limits();
  const Capabilities& can = device.capabilities();
  return {{"id", info.id},
          {"name", info.name},
          {"backend", info.backend},
          {"kind", name_of(info.kind)},
          {"vendor", info.vendor_name},
          {"platform", info.platform},
          {"driver", info.driver},
          {"architecture", info.architecture},
          {"compute_units", info.compute_units},
          {"memory_bytes", info.memory_bytes},
          {"limits",
           {{"max_threads", limits.max_threads},
            {"max_shared_bytes", limits.max_shared_bytes},
            {"max_allocation_bytes", limits.max_allocation_bytes}}},
          {"capabilities",
           {{"fp64", can.fp64},
            {"int64_atomics", can.int64_atomics},
            {"device_addresses", can.device_addresses},
            {"correctly_rounded_division", can.correctly_rounded_division},
            {"float_denormals", can.float_denormals}}}};
}

std::string details(const DeviceInfo& info) {
  std::string text;
  for (const std::string& part : {info.platform, info.architecture}) {
    if (!part.empty()) text += part + ", ";
  }
  return text + fmt::format("{} compute unit{}, {:.1f} GiB", info.compute_units,
                            info.compute_units == 1 ? "" : "s", double(info.memory_bytes) / 0x1p30);
}

}  // namespace

int execute(const DevicesCommand& command) {
  const std::vector<Device> present = devices();
  const std::vector<UnavailableBackend> missing = unavailable_backends();
  if (command.json) {
    Json report = {{"devices", Json::array()}, {"unavailable", Json::array()}};
    for (const Device& device : present) report["devices"].push_back(describe(device));
    for (const auto& [backend, reason] : missing) {
      report["unavailable"].push_back({{"backend", backend}, {"reason", reason}});
    }
    print_json(report);
    return exit_done;
  }
  for (const Device& device : present) {
    fmt::print("{:<9} {} ({})\n", device.id(), device.name(), details(device.info()));
  }
  for (const auto& [backend, reason] : missing) {
    fmt::print("{:<9} unavailable: {}\n", backend, reason);
  }
  return exit_done;
}

}  // namespace crosswarp::cli
