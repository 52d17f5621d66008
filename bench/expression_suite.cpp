// Fused expressions beside the device's own copy, in bytes read and written a second.
#include <crosswarp/random.hpp>

#include <fmt/core.h>

#include <vector>

#include "bench/suite.hpp"
#include "bench/turns.hpp"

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

  const auto holds = [&](const auto& element) {
    const std::vector<float> got = spot_checks(queue, out);
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!cli::is_near(got[i], element(i), 1e-6)) return false;
    }
    return true;
  };
  // The work and the copy take turns, so that both meet the same machine. The copy touches as much
  // memory as the work, or a cache would serve the two unequally.
  const Buffer<float> source(device, 2 * count), destination(device, 2 * count);
  fill_uniform(queue, source, 0, 1, ++seed);
  const auto compare = [&](std::string_view name, int buffers, std::optional<double> target,
                           const Work& work, const std::function<bool()>& is_right) {
    constexpr double budget = 30;
    const Buffer<float> from = source.slice(0, count * buffers / 2);
    const Buffer<float> to = destination.slice(0, from.size());
    std::vector<double> ours, copies;
    for (int turn = 0; turn < 7; ++turn) {
      copies.push_back(cli::median_milliseconds(queue, to, [&] { queue.copy(from, to); }, budget));
      ours.push_back(cli::median_milliseconds(queue, out, work, budget));
    }
    table.add({fmt::format("{}, 2^{}", name, exponent),
               is_right() ? Milliseconds(median(ours)) : std::nullopt, "copy", median(copies),
               target, buffers * bytes, "GB/s"});
  };

  compare(
      "out = 1.5 x + y z", 4, 0.9, [&] { assign(queue, out, 1.5f * x + y * z); },
      [&] { return holds([&](auto i) { return 1.5f * xs[i] + ys[i] * zs[i]; }); });
  compare(
      "out = -0.13 + 1.5 x", 2, std::nullopt, [&] { assign(queue, out, -0.13f + 1.5f * x); },
      [&] { return holds([&](auto i) { return -0.13f + 1.5f * xs[i]; }); });
  compare(
      "fill_uniform", 1, std::nullopt, [&] { fill_uniform(queue, out, 0, 1, 1); },
      [&] { return holds([&](auto i) { return xs[i]; }); });

  assign(queue, out, abs(x - y));
  const float unfused = sum(queue, out);
  const Buffer<float> total = out.slice(0, 1);
  compare(
      "sum(abs(x - y))", 2, std::nullopt, [&] { sum(queue, abs(x - y), total); },
      [&] { return cli::is_near(queue.download(total)[0], unfused, 1e-6 * unfused); });
}

}  // namespace crosswarp::bench
