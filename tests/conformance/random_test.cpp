// The random fills, against Philox on the host and against their distributions.
#include <crosswarp/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

using PhiloxWords = std::array<std::uint32_t, 4>;

PhiloxWords host_philox(PhiloxWords counter, std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {std::uint32_t(second >> 32) ^ counter[1] ^ key[0], std::uint32_t(second),
               std::uint32_t(first >> 32) ^ counter[3] ^ key[1], std::uint32_t(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return counter;
}

PhiloxWords philox_block(const Seed& seed, std::uint64_t block) {
  const auto low = [](std::uint64_t x) { return std::uint32_t(x); };
  return host_philox({low(block), low(block >> 32), low(seed.stream), low(seed.stream >> 32)},
                     {low(seed.key), low(seed.key >> 32)});
}

std::uint32_t narrow_draw(const Seed& seed, std::uint64_t index) {
  index += seed.offset;
  return philox_block(seed, index / 4)[index % 4];
}

std::uint64_t wide_draw(const Seed& seed, std::uint64_t index) {
  index += seed.offset;
  const PhiloxWords words = philox_block(seed, index / 2);
  return words[index % 2 * 2] | std::uint64_t{words[index % 2 * 2 + 1]} << 32;
}

// The known answers that Random123 publishes for philox4x32 with 10 rounds.
TEST_CASE("the reference gives Philox's published vectors") {
  CHECK(host_philox({}, {}) == PhiloxWords{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(host_philox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}) ==
        PhiloxWords{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(host_philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}) ==
        PhiloxWords{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

DEVICE_TEST("bits are Philox's for any key, stream, offset and slice") {
  const auto first = rig.output<std::uint32_t>(4);
  fill_bits(rig.queue, first, 0);
  rig.expect(first, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});

  const std::size_t count = sized(20'003, 203);
  for (const std::uint64_t offset : {0ULL, 1ULL, (1ULL << 34) - 6, 0xfedcba9876543213ULL}) {
    const Seed seed(0x299f31d0a4093822, 0x0370734413198a2e, offset);
    for (const std::size_t start : {0, 1}) {
      const auto out = rig.output<std::uint32_t>(start + count).slice(start, count);
      fill_bits(rig.queue, out, seed);
      rig.expect(out, tabulate<std::uint32_t>(count, [&](int i) { return narrow_draw(seed, i); }));
    }
  }
  const auto wide = rig.output<std::uint64_t>(9);
  fill_bits(rig.queue, wide, {5, 6, 7});
  rig.expect(wide, tabulate<std::uint64_t>(9, [](int i) { return wide_draw({5, 6, 7}, i); }));
}

DEVICE_TEST("uniforms have the same bits on every device, in one piece or in several") {
  const std::size_t count = sized(10'001, 101);
  const auto floats = rig.output<float>(count);
  fill_uniform(rig.queue, floats.slice(0, 33), -0.3, 2, 42);
  fill_uniform(rig.queue, floats.slice(33, count - 33), -0.3, 2, {42, 0, 33});
  rig.expect(floats, tabulate<float>(count, [](int i) {
               return std::fma(2 + 0.3f, float(narrow_draw(42, i) >> 8) * 0x1p-24f, -0.3f);
             }));

  const auto dice = rig.output<std::int8_t>(count);
  fill_uniform(rig.queue, dice, -2, 3, 42);
  rig.expect(dice, tabulate<std::int8_t>(count, [](int i) {
               return int(wide_draw(42, i) / (~std::uint64_t{0} / 6 + 1)) - 2;
             }));

  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  const auto doubles = rig.output<double>(count);
  fill_uniform(rig.queue, doubles, 0, 1, 42);
  rig.expect(doubles, tabulate<double>(
                          count, [](int i) { return double(wide_draw(42, i) >> 11) * 0x1p-53; }));
}

DEVICE_TEST("a uniform never rounds up to its upper bound") {
  const auto floats = rig.output<float>(200);
  fill_uniform(rig.queue, floats, 0x1p24, 0x1p24 + 2, 1);
  rig.expect(floats, std::vector<float>(200, 0x1p24f));
  const auto halves = rig.output<Half>(200);
  fill_uniform(rig.queue, halves, -2050, -2048, 1);
  for (const Half half : rig.queue.download(halves)) CHECK(float(half) == -2050);
}

DEVICE_TEST("Gaussians are Box and Muller's, with the mean and the deviation that were asked for") {
  const std::size_t count = sized(100'000, 4000);
  const auto out = rig.output<float>(count);
  fill_gaussian(rig.queue, out, 3, 2, 7);
  const auto wanted = [](int i) {
    const float share = std::fma(float(narrow_draw(7, i & ~1)), 0x1p-32f, 0x1p-33f);
    const double angle = 2 * std::numbers::pi * (narrow_draw(7, i | 1) >> 8) * 0x1p-24;
    return 3 +
           2 * std::sqrt(-2 * std::log(share)) * (i % 2 != 0 ? std::sin(angle) : std::cos(angle));
  };
  rig.expect(out, tabulate<float>(count, wanted), {.absolute = 1e-5});

  double mean = 0, variance = 0, within = 0;
  for (const float value : rig.queue.download(out)) {
    mean += value / double(count);
    variance += (value - 3) * (value - 3) / double(count);
    within += (std::abs(value - 3) < 2) / double(count);
  }
  const double error = 4 / std::sqrt(double(count));
  CHECK(std::abs(mean - 3) < 2 * error);
  CHECK(std::abs(variance / 4 - 1) < 1.5 * error);
  CHECK(std::abs(within - 0.6827) < 0.5 * error);
}

DEVICE_TEST("an array's shape gives Xavier its fan-in, and a fill copies nothing") {
  const Array<float> weights({10, 3, 4, 4});
  weights.mutable_host()[0] = 1;
  fill_xavier(rig.queue, weights, 9);
  rig.expect(weights.on(rig.queue), tabulate<float>(480, [](int i) {
               return float(narrow_draw(9, i) >> 8) * 0x1p-25f - 0.25f;
             }));
  fill_constant(rig.queue, weights, 0.5);
  rig.expect(weights.on(rig.queue), std::vector<float>(480, 0.5f));
  CHECK(weights.transfers() == 0);
}

DEVICE_TEST("the rows of a positive unit ball are uniforms over their sum") {
  for (const int length : {1, 7, 333}) {
    const Seed seed(11, 0, 2);
    const auto weight = [&](int i) { return double((narrow_draw(seed, i) >> 8) + 1); };
    const auto weights = tabulate<double>(std::size_t{11} * length, weight);
    const auto wanted = [&](int i) {
      const auto row = weights.begin() + (i - i % length);
      return weights[i] / std::accumulate(row, row + length, 0.0);
    };
    const auto out = rig.output<float>(weights.size());
    fill_positive_unit_ball(rig.queue, out, length, seed);
    rig.expect(out, tabulate<float>(weights.size(), wanted), {.relative = 5e-7});
  }
}

DEVICE_TEST("a fill takes an empty buffer, and refuses parameters that make no sense") {
  fill_uniform(rig.queue, Buffer<float>(), 0, 1, 1);
  fill_positive_unit_ball(rig.queue, Array<float>({0, 3}), 1);
  const auto out = rig.output<float>(10);
  const auto refused = [](const std::string& phrase, const std::function<void()>& call) {
    tests::expect_error(ErrorCode::invalid_argument, {phrase}, call);
  };
  refused("2 and 1", [&] { fill_uniform(rig.queue, out, 2, 1, 1); });
  refused("finite", [&] { fill_uniform(rig.queue, out, 0, 1e39, 1); });
  refused("0 and -1", [&] { fill_uniform(rig.queue, out.as<int>(), 0, -1, 1); });
  refused("0 and -1", [&] { fill_gaussian(rig.queue, out, 0, -1, 1); });
  refused("fan-in", [&] { fill_xavier(rig.queue, out, 0, 1); });
  refused("rows of 3", [&] { fill_positive_unit_ball(rig.queue, out, 3, 1); });
  rig.expect(out, std::vector<float>(10, poison<float>()));
}

}  // namespace
}  // namespace crosswarp::conformance
