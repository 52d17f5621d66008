// Static and dynamic shared memory, and address spaces that are known only at run time.

#include <algorithm>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("a padded static tile transposes a ragged matrix") {
  constexpr int rows = 37;
  constexpr int columns = 53;
  const auto matrix = random_values<float>(rows * columns, -1, 1);
  const auto transposed = rig.output<float>(matrix.size());
  rig.launch(rig.kernel("shared_memory.cu", "transpose_tiles"), {.grid = {4, 3}, .block = {16, 8}},
             rig.upload(matrix), transposed, rows, columns);
  rig.expect(transposed, tabulate<float>(matrix.size(), [&](int i) {
               return matrix[i % rows * columns + i / rows];
             }));
}

DEVICE_TEST("dynamic arrays alias each other, and not the static ones") {
  constexpr int threads = 50;
  constexpr int blocks = 7;
  const auto values = random_values<int>(blocks * threads, -100'000, 100'000);
  const auto mirrored = rig.output<long long>(values.size());
  rig.launch(rig.kernel("shared_memory.cu", "mirror_through_both"),
             {.grid = blocks, .block = threads, .shared_bytes = 9 * threads}, rig.upload(values),
             mirrored);
  rig.expect(mirrored, tabulate<long long>(values.size(), [&](int i) {
               const int block = i / threads;
               const int other = threads - 1 - i % threads;
               return values[block * threads + other] * (1LL << 32) + 2LL * other + block +
                      i % threads % 3;
             }));
}

DEVICE_TEST("dynamic shared memory can change size between launches, up to the limit") {
  const Kernel kernel = rig.kernel("shared_memory.cu", "rotate_dynamic");
  const std::size_t most =
      std::min(kernel.limits(128).max_dynamic_shared_bytes, sized(1 << 18, 8192));
  for (const int count : {3, static_cast<int>(most / sizeof(int)), 200}) {
    INFO(count, " integers");
    const auto values = random_values<int>(count, 0, 1'000'000);
    const auto rotated = rig.output<int>(3 * values.size());
    rig.launch(kernel, {.grid = 3, .block = 128, .shared_bytes = count * sizeof(int)},
               rig.upload(values), rotated, count);
    rig.expect(rotated, tabulate<int>(rotated.size(), [&](int i) {
                 return values[(i + count / 2) % count] + i / count;
               }));
  }
}

DEVICE_TEST("a pointer may be shared, global or private, and be chosen at run time") {
  const auto values = random_values<int>(66, -1000, 1000);
  const auto window = [&](int t) { return values[t] + values[t + 1] + values[t + 2]; };
  for (const bool use_shared : {false, true}) {
    const auto scratch = rig.output<int>(64);
    const auto rows = rig.output<int>(4 * 64);
    rig.launch(rig.kernel("shared_memory.cu", "mixed_spaces"), {.grid = 1, .block = 64},
               rig.upload(values), scratch, rows, use_shared);
    rig.expect(scratch, tabulate<int>(64, [](int t) { return t % 5 < 2 ? -2 : t; }));
    rig.expect(rows, tabulate<int>(rows.size(), [&](int at) {
                 const int t = at % 64;
                 const int by_space[] = {window(t), 2 * window(t), 2 * t + 1};
                 const int by_row[] = {by_space[0] + by_space[1] + by_space[2],
                                       by_space[use_shared], by_space[t % 3],
                                       (63 - t) % 5 < 2 ? 63 - t : -1};
                 return by_row[at / 64];
               }));
  }
}

DEVICE_TEST("an atomic's pointer may be chosen at run time") {
  struct Bin {
    int count, last;
    float weight;
    unsigned ring;
  };
  const auto values = random_values<int>(64, 0, 1000);
  std::vector<Bin> wanted(8);
  const auto bins = rig.upload(wanted);
  rig.launch(rig.kernel("shared_memory.cu", "mixed_atomics"), {1, 64}, rig.upload(values), bins, 5);
  for (const int value : values) {
    Bin& bin = wanted[value % 8];
    bin = {bin.count + 1, std::max(bin.last, value), bin.weight + 0.5f, (bin.ring + 1) % 3};
  }
  rig.expect(bins, wanted);
}

}  // namespace
}  // namespace crosswarp::conformance
