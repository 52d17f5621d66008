// The arithmetic of lane shapes, against warps of real numbers.
#include "compiler/targets/cpu/lane_shape.hpp"

#include <doctest/doctest.h>

#include <random>

namespace crosswarp::compiler::cpu {
namespace {

constexpr unsigned bits = 16;
constexpr std::uint64_t mask = (1U << bits) - 1;

struct Sample {
  LaneShape shape;
  LaneShape::Offsets values;
};

bool describes(const LaneShape& shape, const LaneShape::Offsets& values) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const std::uint64_t base = values[lane] - shape.offsets[lane];
    if (base % (std::uint64_t{1} << shape.alignment) != 0) return false;
    if (((values[shape.head_of(lane)] + shape.distance(lane) - values[lane]) & mask) != 0)
      return false;
  }
  return true;
}

Sample random_sample(std::mt19937_64& random) {
  const unsigned row = 8U << random() % 3;
  const std::uint64_t stride = random() % 7 - 3;
  const std::uint64_t start = random() % 2 == 0 ? 0 : random();
  Sample sample{{.starts = 0, .alignment = static_cast<unsigned>(random() % (bits + 1))}};
  std::uint64_t base = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (lane % row == 0) {
      sample.shape.starts |= 1U << lane;
      base = random() << sample.shape.alignment;
    }
    sample.shape.offsets[lane] = start + stride * (lane % row);
    sample.values[lane] = (base + sample.shape.offsets[lane]) & mask;
  }
  sample.shape = sample.shape.normalised(bits);
  return sample;
}

TEST_CASE("derived lane shapes hold for the values that they are derived for") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Sample a = random_sample(random);
    const Sample b = random_sample(random);
    REQUIRE(describes(a.shape, a.values));
    REQUIRE(a.shape.normalised(bits) == a.shape);

    const LaneShape joined = either(a.shape, b.shape, bits);
    REQUIRE(describes(joined, a.values));
    REQUIRE(describes(joined, b.values));
    REQUIRE(either(joined, b.shape, bits) == joined);

    const std::uint64_t factor = random() % 17 - 8;
    LaneShape::Offsets sum;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      sum[lane] = (a.values[lane] + factor * b.values[lane]) & mask;
    REQUIRE(describes(add_scaled(a.shape, b.shape, factor, bits), sum));

    const unsigned low = a.shape.differing_bits();
    for (unsigned lane = 0; low < bits && lane < warp_size; ++lane) {
      REQUIRE_EQ(a.values[lane] >> low, a.values[a.shape.head_of(lane)] >> low);
    }
  }
}

}  // namespace
}  // namespace crosswarp::compiler::cpu
