// OpenCL C's builtin library. On an OpenCL device the driver's own passes the same checks.

#include "tests/conformance/kernels/opencl_rows.cuh"
#include "tests/conformance/narrow_format.hpp"
#include "tests/conformance/rows.hpp"

namespace crosswarp::conformance {
namespace {

template <typename Integer>
Integer saturated(long double x) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(x) ? 0 : Integer(std::clamp<long double>(x, Limits::min(), Limits::max()));
}

float to_float(long double x, long double (*whole)(long double)) {
  const int excess_bits = x == 0 ? 0 : ilogbl(x) - 23;
  return float(ldexpl(whole(ldexpl(x, -excess_bits)), excess_bits));
}

template <typename Reference>
void expect_row(const Rig& rig, Rows<unsigned>& rows, std::string_view name,
                const Reference& reference) {
  using Result = decltype(reference(0));
  INFO("row ", std::string(name));
  const std::vector<unsigned> got = rows.next();
  // Oclgrind's own builtin goes by way of double.
  const bool rounds_twice =
      name == "convert_float4_rte(upsample(i, b))" && rig.device.info().platform == "Oclgrind";
  if (!rig.has(!rounds_twice, "a conversion from long that rounds once")) return;
  expect_values(tabulate<Result>(got.size(), [&](int k) { return std::bit_cast<Result>(got[k]); }),
                tabulate<Result>(got.size(), reference));
}

DEVICE_TEST("conversions and integer, relational and exact math builtins are exact") {
  if (!rig.has(rig.device.capabilities().float_denormals, "float denormals")) return;
  const std::size_t length = sized(2048, 512);
  std::vector<float> edges = edge_numbers<float>();
  edges.insert(edges.end(), {0x1p31f, -0x1p31f, 0x1p32f, 0x1p63f, 127.5f, -128.5f, 65520});
  const std::vector<int> edge_ints = {0, -1, 1, INT32_MIN, INT32_MAX, 0x1000001, -0x1000003};
  std::uint64_t state = 1;
  const auto edge = [&](const auto& numbers, std::size_t k, auto otherwise) {
    const std::size_t place = k % length;
    if (place >= numbers.size() * numbers.size()) return otherwise;
    return numbers[k < length ? place % numbers.size() : place / numbers.size()];
  };
  const auto floats = tabulate<float>(
      2 * length, [&](int k) { return edge(edges, k, random_number<float>(state)); });
  const auto ints = tabulate<int>(
      2 * length, [&](int k) { return edge(edge_ints, k, int(next_random(state)) >> k % 3 * 11); });

#define COUNT(value, reference) +1
  const auto results = rig.output<unsigned>(length * (OPENCL_BUILTINS(COUNT)));
  rig.launch(rig.kernel("opencl_builtins.cl", "builtins"), {length / 256, 64}, rig.upload(floats),
             rig.upload(ints), results);
  Rows rows(rig, results, length);
#define EXPECT(value, reference)                                                            \
  expect_row(rig, rows, #value, [&](int k) {                                                \
    [[maybe_unused]] const float x = floats[k], y = floats[length + k];                     \
    [[maybe_unused]] const int i = ints[k], j = ints[length + k];                           \
    [[maybe_unused]] const unsigned a = i, b = j;                                           \
    return std::conditional_t<std::is_same_v<decltype(reference), float>, float, unsigned>( \
        reference);                                                                         \
  });
  OPENCL_BUILTINS(EXPECT)
}

DEVICE_TEST("work-item functions answer for any axis") {
  constexpr std::array block = {4u, 3u, 2u, 1u};
  constexpr std::array grid = {2u, 1u, 3u, 1u};
  std::vector<unsigned> wanted;
  for (unsigned item = 0; item < 8 * 3 * 6; ++item) {
    const std::array id = {item % 8, item / 8 % 3, item / 24, 0u};
    for (std::size_t axis = 0; axis < 4; ++axis) {
      wanted.insert(wanted.end(), {id[axis] % block[axis] + 100 * block[axis],
                                   id[axis] / block[axis] + 100 * grid[axis],
                                   id[axis] + 100 * block[axis] * grid[axis]});
    }
  }
  const auto facts = rig.output<unsigned>(wanted.size());
  rig.launch(rig.kernel("opencl_builtins.cl", "work_items"), {{2, 1, 3}, {4, 3, 2}}, facts, 4);
  rig.expect(facts, wanted);
}

DEVICE_TEST("geometric and native functions work on packed triples") {
  const auto points = random_values<float>(3ul * 65, 0.5, 2);
  const auto results = rig.output<float>(8ul * 64);
  rig.launch(rig.kernel("opencl_builtins.cl", "geometry"), {1, 64}, rig.upload(points), results);
  std::vector<float> wanted;
  for (std::size_t i = 0; i < 64; ++i) {
    const float* p = &points[3 * i];
    const float* q = p + 3;
    wanted.insert(wanted.end(), {p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2],
                                 p[0] * q[1] - p[1] * q[0], p[0] * q[0] + p[1] * q[1] + p[2] * q[2],
                                 std::hypot(p[0] - q[0], p[1] - q[1], p[2] - q[2]),
                                 p[1] / std::hypot(p[0], p[1], p[2]), std::exp(p[2]),
                                 1 / std::sqrt((27 * p[0] + 5 * q[0]) / 32)});
  }
  rig.expect(results, wanted, {.relative = 1e-3, .absolute = 1e-6});
}

DEVICE_TEST("constant tables keep the padding of their triples") {
  const auto rows = rig.output<int>(24);
  rig.launch(rig.kernel("opencl_builtins.cl", "tables"), {1, 3}, rows);
  rig.expect(rows, {1, 4, 6, 8, 1, 2, 3, 0, 0, 0, 0, 0, 4, 5, 6, 0, 9, 12, 14, 16, 7, 8, 9, 0});
}

DEVICE_TEST("asynchronous copies and atomics serve a work-group") {
  const auto values = random_values<int>(600, -1000, 1000);
  const auto copies = rig.output<int>(300);
  const auto cells = rig.upload(std::vector(4, 0));
  rig.launch(rig.kernel("opencl_builtins.cl", "gather_and_count"), {3, 64}, rig.upload(values),
             copies, cells, local<int>(100));
  const auto kept = tabulate<int>(300, [&](int k) { return values[2ul * k]; });
  std::vector wanted(4, 0);
  for (const int v : kept) {
    wanted = {std::min(wanted[0], v), int(std::max<unsigned>(wanted[1], v)), wanted[2] - 1,
              wanted[3] + v};
  }
  rig.expect(copies, kept);
  rig.expect(cells, wanted);
}

#undef COUNT
#undef EXPECT

}  // namespace
}  // namespace crosswarp::conformance
