// Fused expressions, assigned and reduced.
#include <crosswarp/evaluate.hpp>

#include <cmath>
#include <limits>

#include "tests/conformance/library_fixtures.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

static_assert(std::is_same_v<decltype(Buffer<float>() * 0.5), Expression<float>>);
static_assert(std::is_same_v<decltype(Buffer<Half>() + Array<Half>()), Expression<float>>);
static_assert(std::is_same_v<decltype(Buffer<float>() * Buffer<double>()), Expression<double>>);
static_assert(std::is_same_v<decltype(Buffer<std::uint8_t>() + 1), Expression<int>>);
static_assert(std::is_same_v<decltype(sqrt(Buffer<int>())), Expression<double>>);
static_assert(std::is_same_v<decltype(sum(Array<float>() > 0)), std::int64_t>);

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float endless = std::numeric_limits<float>::infinity();

DEVICE_TEST("an expression is right at any size and offset") {
  const std::size_t most = sized(70'001, 1100);
  const auto xs = random_values<float>(most + 1, -1, 1, 1),
             ys = random_values<float>(most, -1, 1, 2);
  const Buffer<const float> x = rig.upload(xs), y = rig.upload(ys);
  for (const std::size_t offset : {0, 1}) {
    for (const std::size_t count : {std::size_t{0}, std::size_t{1}, std::size_t{1024}, most}) {
      const auto out = rig.output<float>(count);
      assign(rig.queue, out, -0.13f + 1.5f * x.slice(offset, count) - y.slice(0, count));
      const auto wanted = [&](int i) { return -0.13f + 1.5f * xs[offset + i] - ys[i]; };
      rig.expect(out, tabulate<float>(count, wanted), {.absolute = 5e-7});
    }
  }
}

DEVICE_TEST("a result that is too large for the caches is right, on a cache line or off it") {
  if (!rig.has(sized(1, 0) == 1, "full sizes")) return;
  const std::size_t count = (std::size_t{1} << 23) + 40;
  const auto xs = tabulate<int>(count, [](int i) { return i; });
  const auto x = rig.upload(xs), out = rig.output<int>(count + 1);
  for (const int offset : {0, 1}) {
    assign(rig.queue, out.slice(offset, count), x);
    CHECK(rig.queue.download(out.slice(offset, count)) == xs);
  }
}

DEVICE_TEST("an expression may read its destination, and shares what it repeats") {
  const auto x = rig.upload(tabulate<unsigned>(3000, [](int i) { return i; }));
  Expression<unsigned> power = x + 0U;
  for (int squarings = 0; squarings < 40; ++squarings) power = power * power + x;
  assign(rig.queue, x, power);
  rig.expect(x, tabulate<unsigned>(3000, [](unsigned i) {
               unsigned value = i;
               for (int squarings = 0; squarings < 40; ++squarings) value = value * value + i;
               return value;
             }));
}

DEVICE_TEST("a new number or buffer does not compile again") {
  const auto x = rig.upload<float>({1, 2}), y = rig.output<float>(2);
  scale(rig.queue, x, 1);
  const tests::Configured nothing({.cache_dir = "", .compiler = "/absent/crosswarp-cc"});
  scale(rig.queue, x, 3);
  rig.queue.copy(x, y);
  scale(rig.queue, y, 0.5);
  rig.expect(y, {1.5, 3});

  // A failed compilation must not cost an array its elements.
  const Array<float> a({2});
  a.mutable_host()[1] = 5;
  CHECK_THROWS_AS(assign(rig.queue, a, cbrt(x) - erfc(y)), Error);
  rig.expect(a.on(rig.queue), {0, 5});
}

DEVICE_TEST("comparisons, where and signs treat zeros and NaNs as C++ does") {
  const auto x = rig.upload<float>({-2, -0.0f, 0, 3, not_a_number, -endless});
  const auto flags = rig.output<int>(6);
  const auto differs = x != 3;
  assign(rig.queue, flags,
         (x < 0) | (x <= 0) << 1 | (x == 3) << 2 | differs << 3 | signbit(x) << 4 |
             (x > 0 || isinf(x)) << 5 | (x >= 0 && !isnan(x)) << 6 | isfinite(x) << 7);
  rig.expect(flags, {0b10011011, 0b11011010, 0b11001010, 0b11100100, 0b00001000, 0b00111011});
  const auto out = rig.output<float>(6);
  assign(rig.queue, out, where(x > 2, -x, sign(x) * clamp(abs(x), 0, 5)));
  rig.expect(out, {-2, 0, 0, -3, not_a_number, -5}, {.absolute = 1e-30});
}

DEVICE_TEST("integers wrap, and have one answer where C++ has none") {
  constexpr int least = std::numeric_limits<int>::min(), most = std::numeric_limits<int>::max();
  const auto a = rig.upload<int>({7, -7, least, 5, most}), b = rig.upload<int>({2, 2, -1, 0, 33});
  const auto out = rig.output<int>(5);
  assign(rig.queue, out, a / b * 10 + a % b);
  rig.expect(out, {31, -31, 0, 0, most / 33 * 10 + most % 33});
  assign(rig.queue, out, ((a >> b) ^ (~a & 1)) + abs(a));
  rig.expect(out, {8, 5, most - 1, 10, int(0x3fffffffU + most)});
}

DEVICE_TEST("casts saturate, and operands of different widths mix") {
  const std::vector<float> pattern{-1.5f, 2.75f, 300, -300, not_a_number, endless, 1.0004f};
  const std::vector<int> narrowed{-1, 2, 127, -128, 0, 127, 1};
  const std::size_t count = 2500;
  const auto x = rig.upload(tabulate<float>(count, [&](int i) { return pattern[i % 7]; }));
  const auto bytes = rig.output<std::int8_t>(count);
  assign(rig.queue, bytes, x);
  rig.expect(bytes, tabulate<std::int8_t>(count, [&](int i) { return narrowed[i % 7]; }));

  const auto negative = rig.output<bool>(count);
  const auto halves = rig.output<Half>(count);
  const auto out = rig.output<float>(count);
  assign(rig.queue, negative, bytes < 0);
  assign(rig.queue, halves, x);
  assign(rig.queue, out, where(negative, cast<BFloat16>(halves * 1.01), halves + bytes));
  rig.expect(out, tabulate<float>(count, [&](int i) {
               const float half = Half(pattern[i % 7]);
               const int byte = narrowed[i % 7];
               return byte < 0 ? float(BFloat16(half * 1.01f)) : half + float(byte);
             }));
}

/// Every function, weighted so that no two can be swapped.
template <typename X>
auto every_function(const X& x) {
  using std::abs, std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh,
      std::cbrt, std::ceil, std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp,
      std::exp2, std::expm1, std::floor, std::fma, std::fmax, std::fmin, std::fmod, std::hypot,
      std::log, std::log10, std::log1p, std::log2, std::pow, std::rint, std::round, std::sin,
      std::sinh, std::sqrt, std::tan, std::tanh, std::trunc;
  const auto y = x * 8;
  return sqrt(x) + 2 * cbrt(x) + 3 * exp(x) + 4 * exp2(x) + 5 * expm1(x) + 6 * log(x) +
         7 * log2(x) + 8 * log10(x) + 9 * log1p(x) + 2 * sin(x) + 3 * cos(x) + 4 * tan(x) +
         5 * asin(x) + 6 * acos(x) + 7 * atan(x) + 8 * sinh(x) + 9 * cosh(x) + 2 * tanh(x) +
         3 * asinh(x) + 4 * acosh(y) + 5 * atanh(x) + 6 * erf(x) + 7 * erfc(x) + floor(y) +
         2 * ceil(y) + 3 * trunc(y) + 4 * round(y) + 5 * rint(y) + pow(y, x) + atan2(x, 2) +
         hypot(x, y) + fmod(y, 2) + fmin(y, 4) + 2 * fmax(y, 4) + copysign(x, -1) + fma(x, y, 3);
}

DEVICE_TEST("the math functions are those of their names") {
  const auto xs = tabulate<float>(20, [](int i) { return 0.15625 + i / 32.0; });
  const auto x = rig.upload(xs), out = rig.output<float>(20);
  assign(rig.queue, out, every_function(x) + rsqrt(fabs(-x)));
  const auto wanted = [&](int i) { return every_function(double{xs[i]}) + 1 / std::sqrt(xs[i]); };
  rig.expect(out, tabulate<float>(20, wanted), {.absolute = 2e-4});
}

DEVICE_TEST("doubles keep their precision, or the device says that it has none") {
  const auto x = rig.upload<double>({1, 1e-300});
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) {
    return tests::expect_error(ErrorCode::unsupported, {"double"}, [&] { scale(rig.queue, x, 2); });
  }
  assign(rig.queue, x, sqrt(x) * 0.1);
  rig.expect(x, {0.1, 1e-151}, {.relative = 1e-15});
}

DEVICE_TEST("an expression is reduced at any size, with no temporary") {
  const std::size_t most = sized(300'007, 9000);
  auto xs = random_values<float>(most, -1, 1, 3);
  const auto ys = random_values<float>(most, -1, 1, 4);
  xs[most - 2] = 9;
  const auto x = rig.upload(xs), y = rig.upload(ys);
  for (const std::size_t count : {std::size_t{1}, std::size_t{777}, most}) {
    double distance = 0;
    std::int64_t above = 0, farthest = 0;
    const auto gap = [&](std::size_t i) { return std::abs(xs[i] - ys[i]); };
    for (std::size_t i = 0; i < count; ++i) {
      distance += gap(i);
      above += xs[i] > ys[i];
      if (gap(i) > gap(farthest)) farthest = std::int64_t(i);
    }
    const auto left = x.slice(0, count), right = y.slice(0, count);
    CHECK(sum(rig.queue, abs(left - right)) == doctest::Approx(distance).epsilon(1e-6));
    CHECK(sum(rig.queue, left > right) == above);
    CHECK(argmax(rig.queue, abs(left - right)) == farthest);
    CHECK(max(rig.queue, abs(left - right)) == gap(farthest));
  }
  CHECK(sum(rig.queue, x.slice(0, 0) * 2) == 0);
  CHECK(min(rig.queue, x.slice(0, 0) * 2) == endless);
  CHECK(argmin(rig.queue, x.slice(0, 0) * 2) == -1);
}

DEVICE_TEST("fused reductions order NaNs, zeros and ties as the plain ones do") {
  const auto x = rig.upload<float>({3, 0, -0.0f, -0.0f, -4, not_a_number});
  const auto out = rig.output<float>(1);
  min(rig.queue, -x.slice(1, 3), out);
  rig.expect(out, {-0.0f});
  CHECK(argmax(rig.queue, -x.slice(1, 3)) == 1);
  CHECK(min(rig.queue, -x.slice(0, 5)) == -3);
  CHECK(std::isnan(min(rig.queue, -x)));
  CHECK(std::isnan(max(rig.queue, -x)));

  const auto shorts = rig.upload<std::int16_t>({-30000, 30000, 5});
  CHECK(min(rig.queue, shorts) == -30000);
  CHECK(sumsq(rig.queue, shorts) == 1'800'000'025);
  CHECK(asum(rig.queue, shorts - 5) == 60000);
}

DEVICE_TEST("an expression's indices do not stop at 32 bits") {
  constexpr std::size_t count = (std::size_t{1} << 32) + 3;
  const auto zeros = VastZeros::make(rig, count);
  if (!zeros || !rig.has(rig.device.info().kind == DeviceKind::gpu, "a GPU's speed")) return;
  const auto bytes = zeros->as<std::uint8_t>();
  rig.queue.fill(bytes.slice(count - 2, 1), 4);
  assign(rig.queue, bytes, bytes + 1);
  CHECK(sum(rig.queue, bytes) == count + 4);
  CHECK(argmax(rig.queue, bytes) == count - 2);
}

DEVICE_TEST("a wrong expression is refused before anything changes") {
  const auto x = rig.upload<float>({1, 2, 3, 4}), y = rig.upload<float>({5, 6, 7});
  const auto refused = [](std::initializer_list<std::string> phrases, const auto& call) {
    tests::expect_error(ErrorCode::invalid_argument, phrases, call);
  };
  refused({"assign", "destination has 4", "input 2 has 3"}, [&] { assign(rig.queue, x, x + y); });
  refused({"sum", "input 1 has 4", "input 2 has 3"}, [&] { sum(rig.queue, x * y); });
  refused({"overlaps"}, [&] { assign(rig.queue, x.slice(1, 3), x.slice(0, 3) + y); });
  refused({"overlaps"}, [&] { sum(rig.queue, x * 2, x); });
  refused({"out must have room"}, [&] { sum(rig.queue, x * 2, Buffer<float>()); });
  const Buffer<float> elsewhere(Device::select("cpu/threads=3"), 4);
  refused({"input 1 is on cpu"}, [&] { assign(rig.queue, x, elsewhere); });
  refused({"destination is on cpu"}, [&] { assign(rig.queue, elsewhere, 1); });

  Expression<float> wide = x + 0, deep = wide;
  for (int term = 0; term < 200; ++term) wide = wide + term;
  tests::expect_error(ErrorCode::limit_exceeded, {"112 numbers"},
                      [&] { assign(rig.queue, x, wide); });
  tests::expect_error(ErrorCode::limit_exceeded, {"500 operations deep"}, [&] {
    for (int level = 0; level < 1000; ++level) deep = -deep;
  });
  rig.expect(x, {1, 2, 3, 4});
}

DEVICE_TEST("an array that is overwritten is not copied first") {
  const Array<float> x({3}), y({3});
  x.mutable_host()[1] = 2;
  y.mutable_host()[0] = 9;
  const auto later = 2 * x + 1;
  x.mutable_host()[2] = 3;
  assign(rig.queue, y, later);
  rig.expect(y.on(rig.queue), {1, 5, 7});
  CHECK(y.transfers() == 0);
}

}  // namespace
}  // namespace crosswarp::conformance
