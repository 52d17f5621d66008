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

/// Null stands for what is not known.
template <typename Number>
Json known(Number number) {
  return number == 0 ? Json() : Json(number);
}

Json describe(const Device& device) {
  const DeviceInfo& info = device.info();
  const DeviceLimits& limits = device.limits();
  const Capabilities& can = device.capabilities();
  const Hardware hardware = device.hardware();
  return {{"id", info.id},
          {"name", info.name},
          {"backend", info.backend},
          {"kind", name_of(info.kind)},
          {"vendor", info.vendor_name},
          {"platform", info.platform},
          {"driver", info.driver},
          {"architecture", info.architecture},
          {"compute_units", info.compute_units},
          {"cores", known(hardware.cores)},
          {"tensor_cores", known(hardware.tensor_cores)},
          {"vector_bytes", known(info.vector_bytes)},
          {"clock_mhz", known(hardware.clock_mhz)},
          {"memory_bytes", info.memory_bytes},
          {"peak",
           {{"f32_flops", known(hardware.peak_f32)},
            {"f64_flops", known(hardware.peak_f64)},
            {"tensor_f16_flops", known(hardware.peak_tensor_f16)},
            {"bytes_per_second", known(hardware.peak_bandwidth)}}},
          {"limits",
           {{"max_threads", limits.max_threads},
            {"max_shared_bytes", limits.max_shared_bytes},
            {"max_allocation_bytes", limits.max_allocation_bytes}}},
          {"capabilities",
           {{"fp64", can.fp64},
            {"int64_atomics", can.int64_atomics},
            {"device_addresses", can.device_addresses},
            {"correctly_rounded_division", can.correctly_rounded_division},
            {"float_denormals", can.float_denormals},
            {"independent_blocks", can.independent_blocks},
            {"host_memory", can.host_memory}}}};
}

/// Facts between commas, without those that are not known.
class Facts {
 public:
  void add(const std::string& fact) {
    if (!fact.empty()) text_ += (text_.empty() ? "" : ", ") + fact;
  }
  template <typename Number>
  void add(fmt::format_string<Number&> format, Number number) {
    if (number != 0) add(fmt::format(format, number));
  }
  void print(std::string_view label = "") const {
    if (!text_.empty()) fmt::print("{:<9} {}{}\n", "", label, text_);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void print(const Device& device) {
  const DeviceInfo& info = device.info();
  const Hardware hardware = device.hardware();
  Facts origin;
  for (const std::string& part : {info.platform, info.architecture, info.driver}) origin.add(part);
  fmt::print("{:<9} {} ({})\n", info.id, info.name, origin.text());

  Facts parts;
  parts.add(
      fmt::format("{} compute unit{}", info.compute_units, info.compute_units == 1 ? "" : "s"));
  parts.add("{} cores", hardware.cores);
  parts.add("{} tensor cores", hardware.tensor_cores);
  parts.add("{}-bit vectors", 8 * info.vector_bytes);
  parts.add("{:.2f} GHz", hardware.clock_mhz / 1e3);
  parts.add("{:.1f} GiB", double(info.memory_bytes) / 0x1p30);
  parts.print();

  Facts peaks;
  peaks.add("f32 {:.1f} TFLOP/s", hardware.peak_f32 / 1e12);
  peaks.add("f64 {:.1f} TFLOP/s", hardware.peak_f64 / 1e12);
  peaks.add("tensor f16 {:.1f} TFLOP/s", hardware.peak_tensor_f16 / 1e12);
  peaks.add("memory {:.0f} GB/s", hardware.peak_bandwidth / 1e9);
  peaks.print("peak: ");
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
  for (const Device& device : present) print(device);
  for (const auto& [backend, reason] : missing) {
    fmt::print("{:<9} unavailable: {}\n", backend, reason);
  }
  return exit_done;
}

}  // namespace crosswarp::cli
