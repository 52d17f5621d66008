// crosswarp-floors [DEVICE...]: the shared GEMM and sum beside each device's best-known peer.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "bench/peer_sums.hpp"

namespace crosswarp::bench {
namespace {

using cli::Milliseconds;

/// What a kind of device is compared on, and the least ratios that the project holds itself to.
struct Contest {
  std::string_view backend;
  DeviceKind kind;
  std::optional<Vendor> vendor;
  std::size_t gemm_side;
  std::optional<double> gemm_floor;
  int sum_exponent;
  std::string_view sum_peer;
  Sum (*make_sum)(const Queue&);
  std::optional<double> sum_floor;
};

constexpr Contest contests[] = {
    {"cuda", DeviceKind::gpu, {}, 4096, 0.7, 28, "CUB", cub_sum, 0.9},
    {"opencl", DeviceKind::gpu, Vendor::nvidia, 4096, 1.0, 28, "CLBlast", clblast_sum, 1.5},
    {"opencl", DeviceKind::gpu, {}, 4096, {}, 26, "CLBlast", clblast_sum, {}},
    {"opencl", DeviceKind::cpu, {}, 1024, {}, 26, "CLBlast", clblast_sum, {}},
    {"cpu", DeviceKind::cpu, {}, 2048, 0.5, 26, "vector loop", loop_sum, 0.8},
};

struct Row {
  std::string work;
  std::string_view unit;
  double amount;
  Milliseconds shared;
  std::string peer;
  Milliseconds peer_time;
  std::optional<double> floor;
};

Row compare_gemm(const Queue& queue, const Contest& contest) {
  const cli::GemmWorkload<float> work(queue, contest.gemm_side);
  return {fmt::format("f32 GEMM, {}", contest.gemm_side),
          "GFLOP/s",
          work.operations(),
          work.measure(Provider::shared),
          vendor_blas_name(queue.device()),
          work.measure(Provider::vendor),
          contest.gemm_floor};
}

Row compare_sum(const Queue& queue, const Contest& contest) {
  const Sum peer = contest.make_sum(queue);
  const cli::SumWorkload<float> work(queue, std::size_t{1} << contest.sum_exponent);
  // The peers promise no accuracy, so their check only shows that they added everything.
  return {fmt::format("f32 sum, 2^{}", contest.sum_exponent),
          "GB/s",
          work.bytes(),
          work.measure(),
          std::string(contest.sum_peer),
          work.measure(peer, 1e-4),
          contest.sum_floor};
}

/// Whether both results were right and the floor was reached.
bool print_row(const Row& row) {
  fmt::print("  {:<15} ", row.work);
  if (!row.shared || !row.peer_time) {
    fmt::print("WRONG result from {}\n", row.shared ? row.peer : "the shared kernel");
    return false;
  }
  const double ratio = *row.peer_time / *row.shared;
  const bool reached = ratio >= row.floor.value_or(0);
  fmt::print(
      "shared {:8.1f}  {:>11} {:8.1f} {:<7}  ratio {:5.2f}{}\n",
      cli::giga_rate(row.amount, *row.shared), row.peer, cli::giga_rate(row.amount, *row.peer_time),
      row.unit, ratio,
      row.floor ? fmt::format("  floor {:.1f} {}", *row.floor, reached ? "met" : "MISSED") : "");
  return reached;
}

bool compare_on(const Device& device) {
  const DeviceInfo& info = device.info();
  fmt::print("{}  {}\n", info.id, info.name);
  const auto* const contest = std::ranges::find_if(contests, [&](const Contest& row) {
    return row.backend == info.backend && row.kind == info.kind &&
           row.vendor.value_or(info.vendor) == info.vendor;
  });
  if (contest == std::end(contests)) {
    fmt::print("  no peers are known for this kind of device\n");
    return true;
  }
  bool passed = true;
  for (const auto compare : {compare_gemm, compare_sum}) {
    try {
      passed &= print_row(compare(Queue(device), *contest));
    } catch (const std::runtime_error& error) {
      fmt::print("  not measured: {}\n", error.what());
      passed = false;
    }
    std::fflush(stdout);
  }
  device.trim_memory();
  return passed;
}

int run(const std::vector<std::string_view>& specs) {
  if (std::ranges::any_of(specs, [](std::string_view spec) { return spec.starts_with('-'); })) {
    fmt::print(stderr, "usage: crosswarp-floors [DEVICE...]\n");
    return 2;
  }
  std::vector<Device> chosen;
  for (const std::string_view spec : specs) chosen.push_back(Device::select(spec));
  if (specs.empty()) chosen = devices();
  if (const auto notice = cli::openblas_notice()) fmt::print("note: {}\n", *notice);
  bool passed = true;
  for (const Device& device : chosen) passed &= compare_on(device);
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace crosswarp::bench

int main(int argc, char** argv) {
  try {
    return crosswarp::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "crosswarp-floors: {}\n", error.what());
    return 1;
  }
}
