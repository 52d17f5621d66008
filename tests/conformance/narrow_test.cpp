// Half and bfloat16: every operation is the exact result, rounded once.

#include <algorithm>
#include <ranges>

#include "tests/conformance/kernels/narrow_rows.cuh"
#include "tests/conformance/narrow_format.hpp"
#include "tests/conformance/rows.hpp"

namespace crosswarp::conformance {
namespace {

using NarrowBits = std::uint16_t;

/// `a * b + c`. A term too small for long double is enlarged, so that it still breaks a tie.
long double fused(long double a, long double b, long double c) {
  const long double product = a * b;
  const long double least = ldexpl(fmaxl(fabsl(product), fabsl(c)), -30);
  const auto felt = [=](long double x) {
    return x != 0 && fabsl(x) < least ? copysignl(least, x) : x;
  };
  return std::isfinite(least) ? felt(product) + felt(c) : product + c;
}

/// A tie between two numbers of the format, or one step of `T` to either side of it.
template <typename T>
T near_tie(const NarrowFormat& format, std::uint64_t& state) {
  const auto below = NarrowBits(next_random(state));
  const T tie = T((format.value(below) + format.value(below + 1)) / 2);
  return std::nextafter(tie, tie * T(next_random(state) % 3));
}

void check_format(Rig& rig, const std::string& kernel, const NarrowFormat& format) {
  if (!rig.has(rig.device.capabilities().float_denormals, "float denormals")) return;
  const auto bits = [&](long double x, long double (*whole)(long double) = rintl) {
    return format.bits(x, whole);
  };
  std::vector<NarrowBits> edges = {1, 0x8001, NarrowBits(format.infinity() - 1)};
  for (const float x : {0.0f, -0.0f, 1.0f, -1.5f, INFINITY, -INFINITY, NAN})
    edges.push_back(bits(x));
  // Short fractions make ties common.
  const auto operands = operand_triples(edges, sized(20'000, 20), [](std::uint64_t& state) {
    return NarrowBits(next_random(state) & (next_random(state) % 2 ? 0xffff : 0xffe3));
  });
  const std::size_t length = operands.size() / 3;
  std::vector<float> floats = edge_numbers<float>();
  std::uint64_t state = 1;
  while (floats.size() < length) {
    floats.push_back(floats.size() % 2 ? near_tie<float>(format, state)
                                       : random_number<float>(state));
  }
  const auto ints = tabulate<int>(length, [&](int i) {
    return i % 2 ? int(next_random(state)) >> i % 32 : (257 + i % 256) * (1 << 20) + i % 3 - 1;
  });

#define COUNT(value, reference) +1
  const auto results =
      rig.output<NarrowBits>(length * (NARROW_ARITHMETIC(COUNT) NARROW_CONVERSIONS(COUNT)));
  rig.launch(rig.kernel("narrow.cu", kernel), {length / 64 + 1, 64}, rig.upload(operands),
             rig.upload(floats), rig.upload(ints), results, length);

  Rows rows(rig, results, length);
  const auto values =
      tabulate<long double>(3 * length, [&](int i) { return format.value(operands[i]); });
#define EXPECT(value, reference)                                                  \
  rows.expect(#value, [&](int i) {                                                \
    [[maybe_unused]] const long double a = values[i], b = values[length + i],     \
                                       c = values[2 * length + i], x = floats[i]; \
    [[maybe_unused]] const int n = ints[i];                                       \
    return NarrowBits(reference);                                                 \
  });
  NARROW_ARITHMETIC(EXPECT)
  NARROW_CONVERSIONS(EXPECT)
}

DEVICE_TEST("half operations and conversions are rounded once") {
  check_format(rig, "half_rows", half_format);
}

DEVICE_TEST("bfloat16 operations and conversions are rounded once") {
  check_format(rig, "bfloat16_rows", brain_format);
}

DEVICE_TEST("a double is not rounded twice on its way to 16 bits") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  std::uint64_t state = 1;
  const auto doubles = tabulate<double>(
      1024, [&](int i) { return near_tie<double>(i % 2 ? half_format : brain_format, state); });
  const auto results = rig.output<NarrowBits>(2 * doubles.size());
  rig.launch(rig.kernel("narrow.cu", "from_doubles"), {16, 64}, rig.upload(doubles), results);
  rig.expect(results, tabulate<NarrowBits>(results.size(), [&](int i) {
               return (i % 2 ? brain_format : half_format).bits(doubles[i / 2]);
             }));
}

/// `numbers` are those of the codes from 0 to the first that overflows.
void check_bytes(Rig& rig, const std::string& kernel, const std::vector<float>& numbers) {
  std::vector<float> floats = {INFINITY, NAN};
  for (std::size_t code = 1; code < numbers.size(); ++code) {
    const float tie = (numbers[code - 1] + numbers[code]) / 2;
    floats.insert(floats.end(), {tie, -tie, std::nextafter(tie, 0.f), std::nextafter(tie, 1e9f)});
  }
  floats.resize(512);
  std::vector<std::uint8_t> codes;
  std::vector<float> values;
  for (const float x : floats) {
    const auto farness = [&](std::size_t code) {
      return std::pair(std::fabs(std::fmin(std::fabs(x), 1e9) - numbers[code]), code % 2);
    };
    const auto nearest = std::ranges::min(std::views::iota(0UL, numbers.size()), {}, farness);
    const std::size_t finite = std::min(nearest, numbers.size() - 2);
    for (const std::size_t code : {finite, nearest})
      codes.push_back(std::isnan(x) ? 0x7f : code | (std::signbit(x) ? 0x80 : 0));
    values.push_back(std::isnan(x) ? x : std::copysign(numbers[finite], x));
  }
  const auto narrowed = rig.output<std::uint8_t>(codes.size());
  const auto widened = rig.output<float>(values.size());
  rig.launch(rig.kernel("narrow.cu", kernel), {8, 64}, rig.upload(floats), narrowed, widened);
  rig.expect(narrowed, codes);
  rig.expect(widened, values);
}

DEVICE_TEST("fp8 numbers round to nearest, and saturate unless told not to") {
  // With more room for the exponent than they have, no code is special.
  check_bytes(rig, "bytes<__nv_fp8_e4m3, __nv_fp8x4_e4m3, __NV_E4M3>",
              tabulate<float>(0x80, [](int code) { return NarrowFormat{3, 9}.value(code) * 4; }));
  check_bytes(rig, "bytes<__nv_fp8_e5m2, __nv_fp8x4_e5m2, __NV_E5M2>",
              tabulate<float>(0x7d, [](int code) { return NarrowFormat{2, 17}.value(code) * 4; }));
}

DEVICE_TEST("atomic sums of 16-bit numbers leave their neighbours alone") {
  const auto words = rig.upload(std::vector(3, 0u));
  rig.launch(rig.kernel("narrow.cu", "count_in_halves"), {3, 64}, words);
  rig.expect(words.as<NarrowBits>(),
             {half_format.bits(66), half_format.bits(63), half_format.bits(63),
              brain_format.bits(96), half_format.bits(192), half_format.bits(-384)});
}

#undef COUNT
#undef EXPECT

}  // namespace
}  // namespace crosswarp::conformance
