// The shared GEMM beside each device's BLAS.
#include <fmt/core.h>

#include "bench/suite.hpp"
#include "cli/workloads/gemm.hpp"

namespace crosswarp::bench {
namespace {

void compare(const Device& device, Table& table, std::size_t side, std::optional<double> target) {
  const std::string name = fmt::format("f32 GEMM, {}", side);
  table.attempt(name, [&] {
    const cli::GemmWorkload<float> work(Queue(device), side);
    table.add({name, work.measure(Provider::shared), vendor_blas_name(device),
               work.measure(Provider::vendor), target, work.operations(), "GFLOP/s"});
  });
}

}  // namespace

void gemm_suite(const Device& device, Table& table) {
  const DeviceInfo& info = device.info();
  if (info.backend == "cuda") {
    compare(device, table, 4096, 0.9);
    compare(device, table, 4097, 0.9);
  } else if (info.backend == "cpu") {
    if (const auto notice = cli::openblas_notice()) table.note(*notice);
    compare(device, table, 2048, 0.8);
  } else if (info.kind == DeviceKind::gpu) {
    compare(device, table, 4096, info.vendor == Vendor::nvidia ? std::optional(1.4) : std::nullopt);
  } else {
    compare(device, table, 1024, std::nullopt);
  }
}

}  // namespace crosswarp::bench
