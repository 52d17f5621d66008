// The shared primitives beside each device's best-known peer.
#include <fmt/core.h>

#include "bench/peer_sums.hpp"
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

}  // namespace

void primitives_suite(const Device& device, Table& table) {
  const DeviceInfo& info = device.info();
  if (info.backend == "cuda") {
    compare_sum(device, table, 28, "CUB", cub_sum, 0.97);
  } else if (info.backend == "cpu") {
    compare_sum(device, table, 26, "vector loop", loop_sum, 0.8);
  } else if (info.kind == DeviceKind::gpu && info.vendor == Vendor::nvidia) {
    compare_sum(device, table, 28, "CLBlast", clblast_sum, 1.5);
  } else {
    compare_sum(device, table, 26, "CLBlast", clblast_sum, std::nullopt);
  }
}

}  // namespace crosswarp::bench
