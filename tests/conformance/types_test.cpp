// Integers of every width, vector types, rounding, templates, and division that would trap.

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

#include "tests/conformance/harness.hpp"
#include "tests/conformance/kernels/types.cuh"

namespace crosswarp::conformance {
namespace {

using Longs = std::vector<long long>;

template <typename T>
void expect_integer_row(const Rig& rig, const Buffer<T>& row, const Longs& a, const Longs& b) {
  INFO("as ", std::string(name_of(scalar_of<T>())));
  std::vector<T> wanted(row.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    operate_on_integers<T, std::make_unsigned_t<T>>(T(a[i]), T(b[i]),
                                                    &wanted[integer_operations * i]);
  }
  rig.expect(row, wanted);
}

template <typename... Integers>
void check_integers(Rig& rig, const Longs& a, const Longs& b) {
  const auto check = [&](const Buffer<Integers>&... rows) {
    rig.launch(rig.kernel("types.cu", "integers"), {.grid = (a.size() + 63) / 64, .block = 64},
               rig.upload(a), rig.upload(b), rows..., a.size());
    (expect_integer_row(rig, rows, a, b), ...);
  };
  check(rig.output<Integers>(integer_operations * a.size())...);
}

DEVICE_TEST("integer arithmetic is exact at every width and sign") {
  Longs a = random_values<long long>(100, LLONG_MIN, LLONG_MAX, 1);
  Longs b = random_values<long long>(100, LLONG_MIN, LLONG_MAX, 2);
  const Longs edges = {0, 1, -1, 127, -128, 32767, -32768, INT_MAX, INT_MIN, LLONG_MAX, LLONG_MIN};
  for (const long long left : edges) {
    a.insert(a.end(), edges.size(), left);
    b.insert(b.end(), edges.begin(), edges.end());
  }
  check_integers<signed char, unsigned char, short, unsigned short, int, unsigned, long long,
                 unsigned long long>(rig, a, b);
}

DEVICE_TEST("the least short is its own negation and magnitude, also when that is widened") {
  const auto out = rig.output<int>(12);
  rig.launch(rig.kernel("types.cu", "negate_shorts"), {.grid = 1, .block = 2},
             rig.upload(tabulate<short>(12, [](int i) { return i < 6 ? -32768 : -700; })), out);
  rig.expect(out, {-32768, -32768, -32768, -128, 1, -98304, 700, 700, 700, 2, 0, 2100});
}

DEVICE_TEST("scalar arguments of every width arrive side by side") {
  const auto seen = rig.output<long long>(9);
  rig.launch(rig.kernel("types.cu", "scalar_arguments"), {.grid = 1, .block = 64}, true, -128,
             ULLONG_MAX - 1, -32768, -0.0f, 255, LLONG_MIN, 65535, -7, seen);
  rig.expect(seen, {1, -128, -2, -32768, INT_MIN, 255, LLONG_MIN, 65535, -7});
}

DEVICE_TEST("dividing by zero, or the least integer by -1, harms no other thread") {
  // The first 40 threads have good operands. What the others get is not specified.
  constexpr int good = 40;
  const auto a = tabulate<int>(64, [](int i) { return i < good ? 1000 * i - 7777 : INT_MIN; });
  const auto b = tabulate<int>(64, [](int i) { return i < good ? i + 1 : -(i % 2); });
  const auto wide_a = tabulate<long long>(64, [&](int i) { return a[i] * (1LL << 32); });
  const Longs wide_b(b.begin(), b.end());
  const auto divide = [&](int uniform_a, int uniform_b, int live) {
    const auto narrow = rig.output<int>(4 * 64);
    const auto wide = rig.output<long long>(2 * 64);
    rig.launch(rig.kernel("types.cu", "divide"), {.grid = 1, .block = 64}, rig.upload(a),
               rig.upload(b), rig.upload(wide_a), rig.upload(wide_b), uniform_a, uniform_b, narrow,
               wide, live);
    return std::pair(rig.queue.download(narrow), rig.queue.download(wide));
  };
  for (const int live : {good, 64}) {
    for (const int uniform_b : {4, 0, -1}) {
      INFO(live, " threads divide, all of them by ", uniform_b, " too");
      const auto [narrow, wide] = divide(INT_MIN, uniform_b, live);
      for (std::size_t i = 0; i < good; ++i) {
        REQUIRE(narrow[4 * i] == a[i] / b[i]);
        REQUIRE(narrow[4 * i + 1] == a[i] % b[i]);
        REQUIRE(narrow[4 * i + 2] == int(unsigned(a[i]) / unsigned(b[i])));
        if (uniform_b == 4) REQUIRE(narrow[4 * i + 3] == INT_MIN / 4);
        REQUIRE(wide[2 * i] == wide_a[i] / wide_b[i]);
        REQUIRE(wide[2 * i + 1] == wide_a[i] % wide_b[i]);
      }
    }
  }
  expect_values(divide(1, 0, 0).first, std::vector(4 * 64, poison<int>()));
}

DEVICE_TEST("a cast from floating point saturates, at no fewer than 32 bits") {
  const std::vector<float> reals = {-1.5f, 300, 3e9f, -3e9f, 1e19f, INFINITY, -INFINITY};
  const auto rows = rig.output<long long>(5 * reals.size());
  rig.launch(rig.kernel("types.cu", "casts"), {1, reals.size()}, rig.upload(reals), rows);
  const auto large = static_cast<long long>(static_cast<unsigned long long>(1e19f));
  // clang-format off
  rig.expect(rows, {-1,      0,          -1,          0,          -1000,
                    300,     300,        300,         300,        300044,
                    INT_MAX, 3000000000, 3000000000,  3000000000, -1000,
                    INT_MIN, 0,          -3000000000, 0,          0,
                    INT_MAX, UINT_MAX,   LLONG_MAX,   large,      -745,
                    INT_MAX, UINT_MAX,   LLONG_MAX,   -1,         -745,
                    INT_MIN, 0,          LLONG_MIN,   0,          0});
  // clang-format on
}

DEVICE_TEST("vector types keep their layout, and alias the scalars in them") {
  constexpr std::size_t count = 77;
  const auto quads = random_values<float>(4 * count, -100, 100, 1);
  const auto triples = random_values<float>(3 * count, -100, 100, 2);
  const auto pixels = random_values<unsigned char>(4 * count, 0, 255);
  std::vector<float> wanted_quads;
  std::vector<float> wanted_triples;
  std::vector<short> wanted_pairs;
  Longs wanted_wide;
  for (std::size_t i = 0; i < count; ++i) {
    const float* quad = &quads[4 * i];
    const float* triple = &triples[3 * i];
    const unsigned char* pixel = &pixels[4 * i];
    wanted_quads.insert(wanted_quads.end(),
                        {quad[3], quad[2] + triple[0], quad[1], quad[0] - float(pixel[1])});
    wanted_triples.insert(wanted_triples.end(), {triple[0], quad[2], triple[2]});
    wanted_pairs.insert(wanted_pairs.end(), {short(pixel[0] - pixel[3]), short(pixel[2] * 100)});
    const long long packed = pixel[0] + 256LL * (pixel[1] + 256LL * (pixel[2] + 256LL * pixel[3]));
    wanted_wide.insert(wanted_wide.end(), {packed, -packed * 4096});
  }
  const auto quads_out = rig.output<float>(4 * count);
  const auto triples_out = rig.output<float>(3 * count);
  const auto pairs_out = rig.output<short>(2 * count);
  const auto wide_out = rig.output<long long>(2 * count);
  rig.launch(rig.kernel("types.cu", "vectors"), {.grid = 2, .block = 64}, rig.upload(quads),
             rig.upload(triples), rig.upload(pixels), quads_out, triples_out, pairs_out, wide_out,
             count);
  rig.expect(quads_out, wanted_quads);
  rig.expect(triples_out, wanted_triples);
  rig.expect(pairs_out, wanted_pairs);
  rig.expect(wide_out, wanted_wide);
}

template <typename Real>
void check_rounding(Rig& rig, const std::string& kernel) {
  const std::size_t count = sized(4096, 128);
  const auto a = random_values<Real>(count, -1000, 1000, 1);
  const auto b = random_values<Real>(count, Real(0.001), 50, 2);
  std::vector<Real> wanted;
  for (std::size_t i = 0; i < count; ++i) {
    wanted.insert(wanted.end(), {a[i] / b[i], std::sqrt(b[i]), std::fma(a[i], b[i], -a[i]),
                                 std::trunc(a[i] * 4096) + Real(0)});
  }
  const auto results = rig.output<Real>(wanted.size());
  rig.launch(rig.kernel("types.cu", kernel), {.grid = count / 64, .block = 64}, rig.upload(a),
             rig.upload(b), results);
  rig.expect(results, wanted);
}

DEVICE_TEST("float division, square root and fma are correctly rounded") {
  if (!rig.has(rig.device.capabilities().correctly_rounded_division,
               "correctly_rounded_division")) {
    return;
  }
  check_rounding<float>(rig, "rounded<float>");
}

DEVICE_TEST("double division, square root and fma are correctly rounded") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_rounding<double>(rig, "rounded<double>");
}

DEVICE_TEST("a template is instantiated with types, numbers, functors and defaults") {
  const auto numbers = random_values<int>(68, -1000, 1000);
  const auto sums = rig.output<int>(64);
  rig.launch(rig.kernel("types.cu", "folds::windows<int, 5>"), {.grid = 1, .block = 64},
             rig.upload(numbers), sums);
  rig.expect(sums, tabulate<int>(64, [&](int i) {
               return std::accumulate(numbers.begin() + i, numbers.begin() + i + 5, 0);
             }));

  const auto bytes = random_values<unsigned char>(66, 0, 255);
  const auto peaks = rig.output<unsigned char>(64);
  rig.launch(rig.kernel("types.cu", "folds::windows<unsigned char, 3, folds::Larger>"),
             {.grid = 1, .block = 64}, rig.upload(bytes), peaks);
  rig.expect(peaks, tabulate<unsigned char>(64, [&](int i) {
               return std::max({bytes[i], bytes[i + 1], bytes[i + 2]});
             }));
}

DEVICE_TEST("adjacent bools that are read together stay apart") {
  const auto bools = random_values<unsigned char>(16 * 64, 0, 1);
  const auto sums = rig.output<int>(3 * 64);
  rig.launch(rig.kernel("types.cu", "adjacent_bools"), {.grid = 1, .block = 64},
             rig.upload(bools).as<bool>(),
             rig.upload(tabulate<int>(16, [](int i) { return 1 << i; })), sums);
  rig.expect(sums, tabulate<int>(sums.size(), [&](int at) {
               const int t = at / 3;
               int all = 0;
               for (int i = 0; i < 16; ++i) all |= bools[16 * t + i] << i;
               const int last = t % 5 == 0 ? 9 : all >> (t % 5 - 1) * 4 & 15;
               return at % 3 == 0 ? all & 3 : at % 3 == 1 ? all : last;
             }));
}

}  // namespace
}  // namespace crosswarp::conformance
