// crosswarp bench: the speed of the shared kernels, beside the vendor's library where there is one.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "cli/commands.hpp"
#include "cli/device_choice.hpp"
#include "cli/json_output.hpp"
#include "cli/workloads/gemm.hpp"
#include "cli/workloads/operation.hpp"

namespace crosswarp::cli {
namespace {

std::size_t default_size(const Operation& operation, const Device& device) {
  std::size_t size = operation.other_size;
  if (device.info().kind == DeviceKind::gpu) size = operation.gpu_size;
  if (device.warp_mode() == WarpMode::host_vectors) size = operation.cpu_size;
  const std::size_t room =
      std::min(device.limits().max_allocation_bytes, device.info().memory_bytes / 4);
  while ((operation.square ? size * size : size) * sizeof(double) > room) size /= 2;
  return size;
}

void add_once(std::vector<std::string_view>& words, std::string_view word) {
  if (std::ranges::find(words, word) == words.end()) words.push_back(word);
}

std::vector<Operation> find_operations(const std::vector<std::string>& names,
                                       const std::string& dtype) {
  std::vector<Operation> of_dtype;
  std::vector<std::string_view> dtypes;
  std::vector<std::string_view> on_offer;
  for (const auto family : {gemm_operations(), primitive_operations()}) {
    for (const Operation& operation : family) {
      add_once(dtypes, operation.dtype);
      if (operation.dtype != dtype) continue;
      of_dtype.push_back(operation);
      on_offer.push_back(operation.name);
    }
  }
  if (of_dtype.empty()) {
    throw UsageError(fmt::format("--dtype: there is no type '{}'; there are {}", dtype,
                                 fmt::join(dtypes, ", ")));
  }
  if (names.empty()) return of_dtype;

  std::vector<Operation> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(of_dtype, name, &Operation::name);
    if (found == of_dtype.end()) {
      throw UsageError(fmt::format("there is no benchmark '{}' for {}; there are {}", name, dtype,
                                   fmt::join(on_offer, ", ")));
    }
    chosen.push_back(*found);
  }
  return chosen;
}

/// What the rate counts in one run, and its unit.
std::pair<double, std::string_view> amount_of(const Operation& operation, std::size_t size,
                                              const Measurement& result) {
  if (operation.rate == Rate::bytes) return {result.bytes, "GB/s"};
  if (operation.rate == Rate::elements) return {static_cast<double>(size), "Gelem/s"};
  return {result.operations, operation.dtype.starts_with('i') ? "GOP/s" : "GFLOP/s"};
}

/// Prints results as they come, and keeps them for --json.
class Report {
 public:
  explicit Report(std::string_view dtype) : dtype_(dtype) {}

  void note(const std::string& text) {
    fmt::print("note: {}\n", text);
    notes_.push_back(text);
  }

  void add(const Device& device, const Operation& operation, std::size_t size,
           const std::vector<Measurement>& results) {
    for (const Measurement& result : results) {
      const bool vendor = !result.library.empty();
      Json entry{{"op", operation.name},
                 {"device", device.id()},
                 {"provider", vendor ? "vendor" : "shared"},
                 {"dtype", dtype_},
                 {"size", size},
                 {"verified", result.time.has_value()}};
      if (vendor) entry["library"] = result.library;
      fmt::print("  {:<9} {} {:>10}  {:<8} ", operation.name, dtype_, size,
                 vendor ? result.library : "shared");
      if (result.time) {
        const auto [amount, unit] = amount_of(operation, size, result);
        const double rate = giga_rate(amount, *result.time);
        entry.update({{"median_ms", *result.time}, {"rate", rate}, {"unit", unit}});
        fmt::print("{:10.3f} ms {:9.1f} {:<7}  verified{}\n", *result.time, rate, unit,
                   vendor ? comparison(results.front(), result) : "");
      } else {
        fmt::print("WRONG: the result differs from the reference\n");
        all_right_ = false;
      }
      results_.push_back(std::move(entry));
    }
    std::fflush(stdout);
  }

  void fail(const Device& device, const Operation& operation, const std::exception& error) {
    fmt::print(stderr, "crosswarp: {} on {}: {}\n", operation.name, device.id(), error.what());
    failures_.push_back(
        {{"op", operation.name}, {"device", device.id()}, {"error", describe_failure(error)}});
    all_right_ = false;
  }

  bool all_right() const { return all_right_; }
  Json json() const { return {{"results", results_}, {"failures", failures_}, {"notes", notes_}}; }

 private:
  static std::string comparison(const Measurement& shared, const Measurement& vendor) {
    if (!shared.time || vendor.bytes == 0) return "";
    return fmt::format("  shared is {:.2f} x {}", *vendor.time / *shared.time, vendor.library);
  }

  std::string_view dtype_;
  Json results_ = Json::array();
  Json failures_ = Json::array();
  Json notes_ = Json::array();
  bool all_right_ = true;
};

void run_operation(const Device& device, const Operation& operation,
                   std::optional<std::uint64_t> chosen_size, Report& report) {
  const std::size_t size = chosen_size ? *chosen_size : default_size(operation, device);
  const std::vector<Measurement> results = operation.measure(Queue(device), size);
  report.add(device, operation, size, results);
  if (operation.has_vendor && results.size() == 1) {
    report.note(fmt::format("the vendor's BLAS for {} is not installed", device.id()));
  }
  if (const auto notice = openblas_notice(); notice && results.back().library == "OpenBLAS") {
    report.note(*notice);
  }
  device.trim_memory();
}

}  // namespace

int execute(const BenchCommand& command) {
  const std::vector<Operation> chosen = find_operations(command.operations, command.dtype);
  const bool every_device = command.device == "all";
  Report report(command.dtype);
  for (const Device& device : choose_devices(command.device)) {
    fmt::print("{}  {}\n", device.id(), device.name());
    if (every_device && command.dtype == "f64" && !device.capabilities().fp64) {
      report.note(fmt::format("{} has no double precision", device.id()));
      continue;
    }
    for (const Operation& operation : chosen) {
      try {
        run_operation(device, operation, command.size, report);
      } catch (const Error& error) {
        if (!every_device) throw;
        report.fail(device, operation, error);
      }
    }
  }
  if (command.json) print_json(report.json());
  return report.all_right() ? exit_done : exit_failed;
}

}  // namespace crosswarp::cli
