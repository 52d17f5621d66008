// The shared primitives beside each device's best-known peer.
#include <fmt/core.h>

#include "bench/peer_primitives.hpp"
#include "bench/suite.hpp"

namespace crosswarp::bench {
namespace {

void compare_sum(const Device& device, Table& table, int exponent, const std::string& peer,
                 Sum (*make_sum)(const Queue&), std::optional<double> target) {
  const std::string name = fmt::format("f32 sum, 2^{}", exponent);
  table.attempt(name, [&] {
    const Queue queue(device);
    const Sum sum = make_sum(queue);
    const cli::SumWorkload<float> work(queue, std::size_t{1} << exponent);
    // The peers promise no accuracy, so their check only shows that they added everything.
    table.add({name, work.measure(), peer, work.measure(sum, 1e-4), target, work.bytes(), "GB/s"});
  });
}

void compare_scan_and_sort(const Device& device, Table& table) {
  table.attempt("i32 scan and sort, 2^28", [&] {
    constexpr std::size_t count = std::size_t{1} << 28;
    const Queue queue(device);
    const auto scan = cub_scan(queue);
    const auto sort = cub_sort(queue);
    const cli::ArrayWorkload<std::int32_t> work(queue, count);
    table.add({"i32 scan, 2^28", work.measure_scan(), "CUB", work.measure_scan(scan), 0.85,
               work.bytes(), "GB/s"});
    table.add({"i32 sort, 2^28", work.measure_sort(), "CUB", work.measure_sort(sort), 0.6, count,
               "Gkeys/s"});
  });
}

}  // namespace

void primitives_suite(const Device& device, Table& table) {
  const DeviceInfo& info = device.info();
  if (info.backend == "cuda") {
    compare_sum(device, table, 28, "CUB", cub_sum, 0.97);
    compare_scan_and_sort(device, table);
  } else if (info.backend == "cpu") {
    compare_sum(device, table, 26, "vector loop", loop_sum, 0.8);
  } else if (info.kind == DeviceKind::gpu && info.vendor == Vendor::nvidia) {
    compare_sum(device, table, 28, "CLBlast", clblast_sum, 1.5);
  } else {
    compare_sum(device, table, 26, "CLBlast", clblast_sum, std::nullopt);
  }
}

}  // namespace crosswarp::bench
