// nvcuda::wmma and crosswarp/tiles.h, on integers that every type holds exactly.

#include <fmt/format.h>

#include <crosswarp/half.hpp>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

struct TileExtents {
  int m, n, k;
};

void check_product(Rig& rig, std::string_view types, TileExtents shape, std::string_view a_layout,
                   std::string_view b_layout, int low, int high) {
  const auto [m, n, step] = shape;
  const std::string name = fmt::format("product<{}, {}, {}, {}, wmma::{}_major, wmma::{}_major>",
                                       types, m, n, step, a_layout, b_layout);
  INFO(name);
  const int k = 2 * step;
  const auto a = random_values<int>(2ul * m * k, low, high, 1);
  const auto b = random_values<int>(2ul * k * n, low, high, 2);
  const auto c = random_values<int>(2ul * m * n, low, high, 3);
  const auto result = rig.upload(c);
  rig.launch(rig.kernel("mma.cu", name), {1, 64}, rig.upload(a), rig.upload(b), result);
  rig.expect(result, tabulate<int>(c.size(), [&](int i) {
               const int row = i / shape.n;
               int sum = c[i];
               for (int j = 0; j < k; ++j) {
                 sum += a[row * k + j] * b[(row / shape.m * k + j) * shape.n + i % shape.n];
               }
               return 2 * sum;
             }));
}

DEVICE_TEST("wmma multiplies half, bfloat16 and tf32") {
  check_product(rig, "half, float", {16, 16, 16}, "row", "col", -300, 300);
  check_product(rig, "half, half", {32, 8, 16}, "col", "row", -7, 7);
  check_product(rig, "nv_bfloat16, float", {8, 32, 16}, "row", "row", -200, 200);
  check_product(rig, "wmma::precision::tf32, float", {16, 16, 8}, "row", "row", -300, 300);
}

DEVICE_TEST("wmma multiplies signed and unsigned bytes") {
  check_product(rig, "int8_t, int", {16, 16, 16}, "row", "col", -128, 127);
  check_product(rig, "uint8_t, int", {8, 32, 16}, "col", "col", 0, 255);
}

DEVICE_TEST("wmma multiplies doubles") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_product(rig, "double, double", {8, 8, 4}, "row", "col", -10'000, 10'000);
}

template <typename T>
void check_clipped_product(Rig& rig) {
  constexpr int m = 70, n = 67, k = 41;
  const auto a = random_values<int>(std::size_t{m} * k, -100, 100, 1);
  const auto b = random_values<int>(std::size_t{k} * n, -100, 100, 2);
  const auto c = rig.output<float>(std::size_t{m} * n);
  rig.launch(rig.kernel("tiles.cu", fmt::format("clipped_product<{}>", name_of(scalar_of<T>()))),
             {{2, 2}, 128}, rig.upload(std::vector<T>(a.begin(), a.end())),
             rig.upload(std::vector<T>(b.begin(), b.end())), c, m, n, k);
  rig.expect(c, tabulate<float>(c.size(), [&](int i) {
               int sum = 0;
               for (int j = 0; j < k; ++j) sum += a[i / n * k + j] * b[j * n + i % n];
               return std::max(sum, 0);
             }));
}

DEVICE_TEST("a user's kernel multiplies tiles of any size with crosswarp/tiles.h") {
  check_clipped_product<Half>(rig);
  if (rig.has(rig.device.capabilities().fp64, "fp64")) check_clipped_product<double>(rig);
}

}  // namespace
}  // namespace crosswarp::conformance
