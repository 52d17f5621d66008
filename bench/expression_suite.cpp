// Fused expressions beside the device's own copy, in bytes read and written a second.
#include <crosswarp/random.hpp>

#include <fmt/core.h>

#include <vector>

#include "bench/suite.hpp"

namespace crosswarp::bench {
namespace {

/// Runs of elements from all over a buffer, and its end, since all would take long to download.
std::vector<float> spot_checks(const Queue& queue, const Buffer<float>& buffer) {
  constexpr std::size_t runs = 16, run = 1 << 14;
  std::vector<float> values(runs * run);
  for (std::size_t i = 0; i < runs; ++i) {
    queue.read(buffer.slice((buffer.size() - run) * i / (runs - 1), run),
               std::span(values).subspan(i * run, run));
  }
  return values;
}

}  // namespace

void expression_suite(const Device& device, Table& table) {
  const int exponent = device.info().kind == DeviceKind::gpu ? 27 : 25;
  const std::size_t count = std::size_t{1} << exponent;
  const auto bytes = static_cast<double>(count * sizeof(float));
  const Queue queue(device);
  const Buffer<float> x(device, count), y(device, count), z(device, count), out(device, count);
  std::uint64_t seed = 0;
  for (const Buffer<float>& input : {x, y, z}) fill_uniform(queue, input, 0, 1, ++seed);
  const std::vector<float> xs = spot_checks(queue, x), ys = spot_checks(queue, y),
                           zs = spot_checks(queue, z);

  const auto measure = [&](const std::function<void()>& work, const auto& element) {
    const double time = cli::median_milliseconds(queue, out, work);
    const std::vector<float> got = spot_checks(queue, out);
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!cli::is_near(got[i], element(i), 1e-6)) return Milliseconds();
    }
    return Milliseconds(time);
  };
  const Milliseconds copy = measure([&] { queue.copy(x, out); }, [&](auto i) { return xs[i]; });
  // The copy's time is scaled to as many buffers' worth of traffic as the work has.
  const auto add = [&](std::string_view work, Milliseconds time, int buffers,
                       std::optional<double> target) {
    table.add({fmt::format("{}, 2^{}", work, exponent), time, "copy",
               copy ? Milliseconds(*copy * buffers / 2) : copy, target, buffers * bytes, "GB/s"});
  };

  add("out = 1.5 x + y z",
      measure([&] { assign(queue, out, 1.5f * x + y * z); },
              [&](auto i) { return 1.5f * xs[i] + ys[i] * zs[i]; }),
      4, 0.9);
  add("out = -0.13 + 1.5 x",
      measure([&] { assign(queue, out, -0.13f + 1.5f * x); },
              [&](auto i) { return -0.13f + 1.5f * xs[i]; }),
      2, std::nullopt);

  assign(queue, out, abs(x - y));
  const float unfused = sum(queue, out);
  const Buffer<float> total(device, 1);
  const double time =
      cli::median_milliseconds(queue, total, [&] { sum(queue, abs(x - y), total); });
  const bool right = cli::is_near(queue.download(total)[0], unfused, 1e-6 * unfused);
  add("sum(abs(x - y))", right ? Milliseconds(time) : std::nullopt, 2, std::nullopt);
  add("fill_uniform",
      measure([&] { fill_uniform(queue, out, 0, 1, 1); }, [&](auto i) { return xs[i]; }), 1,
      std::nullopt);
}

}  // namespace crosswarp::bench
