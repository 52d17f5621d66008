// crosswarp bench: the speed of the shared kernels, beside the vendor's library where there is one.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "cli/bench_workloads.hpp"
#include "cli/commands.hpp"
#include "cli/device_choice.hpp"
#include "cli/json_output.hpp"

namespace crosswarp::cli {
namespace {

struct Result {
  std::string library;  ///< Empty for the shared kernels.
  Milliseconds time;
  double amount;  ///< Operations or bytes, as the unit has it.
};

using Measure = std::vector<Result> (*)(const Queue& queue, std::size_t size);

template <typename T>
std::vector<Result> measure_gemm(const Queue& queue, std::size_t size) {
  const GemmWorkload<T> work(queue, size);
  std::vector<Result> results{{"", work.measure(Provider::shared), work.operations()}};
  if (const std::string library = vendor_blas_name(queue.device()); !library.empty()) {
    results.push_back({library, work.measure(Provider::vendor), work.operations()});
  }
  return results;
}

template <typename Workload>
std::vector<Result> measure_stream(const Queue& queue, std::size_t size) {
  const Workload work(queue, size);
  return {{"", work.measure(), work.bytes()}};
}

constexpr std::array<std::string_view, 4> dtypes{"f32", "f64", "i32", "i64"};

template <template <typename> typename Workload>
constexpr std::array<Measure, dtypes.size()> stream_of_any_dtype{
    measure_stream<Workload<float>>, measure_stream<Workload<double>>,
    measure_stream<Workload<std::int32_t>>, measure_stream<Workload<std::int64_t>>};

struct Operation {
  std::string_view name;
  std::string_view unit;
  std::array<Measure, dtypes.size()> measure;  ///< Null for a dtype that it does not take.
  bool square;                                 ///< Whether the size is a matrix's side.
  bool has_vendor;
  /// Default sizes, which take a second or two: on a GPU, on `cpu`, and on anything else.
  std::size_t gpu_size, cpu_size, other_size;
};

constexpr Operation operations[] = {
    {"gemm", "GFLOP/s", {measure_gemm<float>, measure_gemm<double>}, true, true, 4096, 2048, 512},
    {"reduce", "GB/s", stream_of_any_dtype<SumWorkload>, false, false, 1 << 28, 1 << 26, 1 << 24},
    {"transpose", "GB/s", stream_of_any_dtype<TransposeWorkload>, true, false, 8192, 4096, 2048},
};

std::size_t default_size(const Operation& operation, const Device& device) {
  std::size_t size = operation.other_size;
  if (device.info().kind == DeviceKind::gpu) size = operation.gpu_size;
  if (device.warp_mode() == WarpMode::host_vectors) size = operation.cpu_size;
  const std::size_t room =
      std::min(device.limits().max_allocation_bytes, device.info().memory_bytes / 4);
  while ((operation.square ? size * size : size) * sizeof(double) > room) size /= 2;
  return size;
}

std::size_t find_dtype(const std::string& name) {
  const auto* const found = std::ranges::find(dtypes, name);
  if (found == dtypes.end()) {
    throw UsageError(
        fmt::format("--dtype: there is no type '{}'; there are {}", name, fmt::join(dtypes, ", ")));
  }
  return found - dtypes.begin();
}

std::vector<const Operation*> find_operations(const std::vector<std::string>& names,
                                              std::size_t dtype) {
  std::vector<const Operation*> chosen;
  std::vector<std::string_view> on_offer;
  for (const Operation& operation : operations) {
    if (operation.measure[dtype] == nullptr) continue;
    on_offer.push_back(operation.name);
    if (names.empty()) chosen.push_back(&operation);
  }
  for (const std::string& name : names) {
    if (std::ranges::find(on_offer, name) == on_offer.end()) {
      throw UsageError(fmt::format("there is no benchmark '{}' for {}; there are {}", name,
                                   dtypes[dtype], fmt::join(on_offer, ", ")));
    }
    chosen.push_back(std::ranges::find(operations, name, &Operation::name));
  }
  return chosen;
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
           const std::vector<Result>& results) {
    for (const Result& result : results) {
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
        const double rate = giga_rate(result.amount, *result.time);
        entry.update({{"median_ms", *result.time}, {"rate", rate}, {"unit", operation.unit}});
        fmt::print("{:10.3f} ms {:9.1f} {:<7}  verified{}\n", *result.time, rate, operation.unit,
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
  static std::string comparison(const Result& shared, const Result& vendor) {
    if (!shared.time || vendor.amount == 0) return "";
    return fmt::format("  shared is {:.2f} x {}", *vendor.time / *shared.time, vendor.library);
  }

  std::string_view dtype_;
  Json results_ = Json::array();
  Json failures_ = Json::array();
  Json notes_ = Json::array();
  bool all_right_ = true;
};

void run_operation(const Device& device, const Operation& operation, std::size_t dtype,
                   std::optional<std::uint64_t> chosen_size, Report& report) {
  const std::size_t size = chosen_size ? *chosen_size : default_size(operation, device);
  const std::vector<Result> results = operation.measure[dtype](Queue(device), size);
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
  const std::size_t dtype = find_dtype(command.dtype);
  const std::vector<const Operation*> chosen = find_operations(command.operations, dtype);
  const bool every_device = command.device == "all";
  Report report(dtypes[dtype]);
  for (const Device& device : choose_devices(command.device)) {
    fmt::print("{}  {}\n", device.id(), device.name());
    if (every_device && dtypes[dtype] == "f64" && !device.capabilities().fp64) {
      report.note(fmt::format("{} has no double precision", device.id()));
      continue;
    }
    for (const Operation* operation : chosen) {
      try {
        run_operation(device, *operation, dtype, command.size, report);
      } catch (const Error& error) {
        if (!every_device) throw;
        report.fail(device, *operation, error);
      }
    }
  }
  if (command.json) print_json(report.json());
  return report.all_right() ? exit_done : exit_failed;
}

}  // namespace crosswarp::cli
