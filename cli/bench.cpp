// crosswarp bench: the speed of the shared kernels, beside the vendor's library where there is one.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "cli/commands.hpp"
#include "cli/data.hpp"
#include "cli/device_choice.hpp"
#include "cli/json_output.hpp"
#include "cli/report.hpp"
#include "cli/roofline.hpp"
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

/// A result's share of the ceiling that binds it, and that ceiling's name.
std::pair<double, std::string> share_of(const Ceilings& ceilings, const Operation& operation,
                                        const Measurement& result, double milliseconds) {
  const double memory = giga_rate(result.bytes, milliseconds) / ceilings.bandwidth;
  const double arithmetic = giga_rate(result.operations, milliseconds) / ceilings.arithmetic;
  if (operation.rate != Rate::operations || memory > arithmetic) return {memory, "memory"};
  return {arithmetic, ceilings.arithmetic_name};
}

/// Prints results as they come, and keeps them for --json and --plot.
class Report {
 public:
  explicit Report(std::string_view dtype) : dtype_(dtype) {}

  void note(const std::string& text) {
    fmt::print("  note: {}\n", text);
    notes_.push_back(text);
  }

  void begin(const Device& device) {
    fmt::print("{}  {}\n", device.id(), device.name());
    std::fflush(stdout);
    has_ceilings_ = false;
  }

  void add(const Device& device, const Ceilings& ceilings) {
    fmt::print("  ceilings: memory {:.1f} GB/s, {} {:.1f} GFLOP/s{}\n", ceilings.bandwidth,
               ceilings.arithmetic_name, ceilings.arithmetic,
               ceilings.is_derived ? " (derived from the clock)" : "");
    std::fflush(stdout);
    ceilings_.push_back({{"device", device.id()},
                         {"memory_gb_per_second", ceilings.bandwidth},
                         {"arithmetic", ceilings.arithmetic_name},
                         {"arithmetic_gflops", ceilings.arithmetic},
                         {"arithmetic_is_derived", ceilings.is_derived}});
    rooflines_.push_back({fmt::format("{}: {}, {}", device.id(), device.name(), dtype_), ceilings});
    has_ceilings_ = true;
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
      fmt::print("  {:<11} {:<4} {:>10}  {:<8} ", operation.name, dtype_, size,
                 vendor ? result.library : "shared");
      if (result.time) {
        const auto [amount, unit] = amount_of(operation, size, result);
        const double rate = giga_rate(amount, *result.time);
        entry.update({{"median_ms", *result.time}, {"rate", rate}, {"unit", unit}});
        fmt::print("{:9.3f} ms {:9.1f} {:<7}  ", *result.time, rate, unit);
        if (has_ceilings_) add_share(operation, result, *result.time, entry);
        fmt::print("verified{}\n", vendor ? comparison(results.front(), result) : "");
      } else {
        fmt::print("WRONG: the result differs from the reference\n");
        all_right_ = false;
      }
      results_.push_back(std::move(entry));
    }
    std::fflush(stdout);
  }

  void fail(const Device& device, std::string_view operation, const std::exception& error) {
    print_failure(error, fmt::format("{} on {}", operation, device.id()));
    failures_.push_back(
        {{"op", operation}, {"device", device.id()}, {"error", describe_failure(error)}});
    all_right_ = false;
  }

  bool all_right() const { return all_right_; }
  const std::vector<Roofline>& rooflines() const { return rooflines_; }
  Json json() const {
    return {
        {"results", results_}, {"ceilings", ceilings_}, {"failures", failures_}, {"notes", notes_}};
  }

 private:
  void add_share(const Operation& operation, const Measurement& result, double milliseconds,
                 Json& entry) {
    Roofline& roofline = rooflines_.back();
    const auto [share, ceiling] = share_of(roofline.ceilings, operation, result, milliseconds);
    fmt::print("{:3.0f}% of {:<6}  ", 100 * share, ceiling);
    entry.update({{"share", share}, {"ceiling", ceiling}});
    const bool vendor = !result.library.empty();
    const double rate = giga_rate(result.operations, milliseconds);
    roofline.points.push_back(
        {fmt::format("{}{}{}", operation.name, vendor ? ", " : "", result.library),
         rate > 0 && result.bytes > 0 ? result.operations / result.bytes : 0, rate, share, vendor});
  }

  static std::string comparison(const Measurement& shared, const Measurement& vendor) {
    if (!shared.time || !vendor.time || vendor.bytes == 0) return "";
    return fmt::format("  shared is {:.2f} x {}", *vendor.time / *shared.time, vendor.library);
  }

  std::string_view dtype_;
  Json results_ = Json::array();
  Json ceilings_ = Json::array();
  Json failures_ = Json::array();
  Json notes_ = Json::array();
  std::vector<Roofline> rooflines_;
  bool has_ceilings_ = false;  // Of the device at hand.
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
}

}  // namespace

int execute(const BenchCommand& command) {
  const std::vector<Operation> chosen = find_operations(command.operations, command.dtype);
  if (!command.plot.empty()) check_replaceable(command.plot);
  const bool every_device = command.device == "all";
  Report report(command.dtype);
  for (const Device& device : choose_devices(command.device)) {
    const auto attempt = [&](std::string_view name, const std::function<void()>& measure) {
      try {
        measure();
      } catch (const Error& error) {
        if (!every_device) throw;
        report.fail(device, name, error);
      }
      device.trim_memory();
    };
    report.begin(device);
    if (command.dtype == "f64" && !device.capabilities().fp64) {
      const std::string lack = fmt::format("{} has no double precision", device.id());
      if (!every_device) throw Error(ErrorCode::unsupported, lack);
      report.note(lack);
      continue;
    }
    if (!command.without_ceilings) {
      attempt("ceilings", [&] { report.add(device, measure_ceilings(device, command.dtype)); });
    }
    for (const Operation& operation : chosen) {
      attempt(operation.name, [&] { run_operation(device, operation, command.size, report); });
    }
  }
  if (!command.plot.empty()) replace_file(command.plot, {draw_rooflines(report.rooflines())});
  if (command.json) print_json(report.json());
  return report.all_right() ? exit_done : exit_failed;
}

}  // namespace crosswarp::cli
