// A device may treat regular addresses and loops specially, but the answers stay the same.

#include "tests/conformance/kernels/access_patterns.cuh"
#include "tests/conformance/harness.hpp"
#include "tests/conformance/kernels/row_walks.cuh"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("reads that are strided, reversed, shared, clamped or wrapped find their elements") {
  const auto table = random_values<int>(pattern_table_size, -1000000, 1000000);
  const auto on_device = rig.upload(table);
  constexpr unsigned shift = -21U;
  for (const Dim3 block : {Dim3(64), Dim3(16, 4), Dim3(8, 8), Dim3(50)}) {
    CAPTURE(block.x);
    const int width = 5 * static_cast<int>(block.x);
    const int threads = width * static_cast<int>(block.y);
    const int limit = width - 3;
    const auto picked = rig.output<int>(std::size_t{pattern_count} * threads);
    rig.launch(rig.kernel("access_patterns.cu", "read_patterns"), {5, block}, on_device, picked,
               shift, limit);
    rig.expect(picked, tabulate<int>(picked.size(), [&](int i) {
                 const int x = i % width;
                 return x < limit ? table.at(pattern_index(i / threads, x, i % threads / width,
                                                           shift, limit))
                                  : poison<int>();
               }));
  }
}

DEVICE_TEST("strided and partial writes leave the elements between them alone") {
  constexpr int n = 250;
  const auto reversed = rig.output<int>(n);
  const auto alternate = rig.output<int>(2UL * n);
  const auto triples = rig.output<short>(3UL * n);
  const auto halves = rig.output<double>(n / 2);
  struct Triple {
    short a, b, c;
  };
  rig.launch(rig.kernel("access_patterns.cu", "write_patterns"), {3, 96}, reversed, alternate,
             triples.as<Triple>(), halves, n);
  rig.expect(reversed, tabulate<int>(n, [](int i) { return n - 1 - i; }));
  rig.expect(alternate, tabulate<int>(alternate.size(),
                                      [](int i) { return i % 2 == 1 ? i / 2 : poison<int>(); }));
  rig.expect(triples, tabulate<short>(triples.size(), [](int i) {
               constexpr int factors[] = {1, -1, 2};
               return i / 3 % 3 == 0 ? poison<short>() : factors[i % 3] * (i / 3);
             }));
  rig.expect(halves, tabulate<double>(halves.size(), [](int i) { return 2 * i + 1; }));
}

DEVICE_TEST("threads walk rows, lists and records of their own") {
  constexpr int threads = 240;
  const auto table = random_values<int>(walk_table_size, 0, 999);
  const auto on_device = rig.upload(table);
  for (const int width : {3, 16, 21}) {
    CAPTURE(width);
    std::vector<int> results(std::size_t{walk_results} * threads);
    std::vector<int> prefixes(std::size_t{threads} * width);
    std::vector<int> quads(8UL * threads);
    for (int thread = 0; thread < threads; ++thread) {
      walk_rows(table.data(), thread, threads, width, results.data(), prefixes.data(),
                reinterpret_cast<Quad*>(quads.data()));
    }
    const auto got_results = rig.output<int>(results.size());
    const auto got_prefixes = rig.output<int>(prefixes.size());
    const auto got_quads = rig.output<int>(quads.size());
    rig.launch(rig.kernel("row_walks.cu", "walk"), {3, 96}, on_device, threads, width, got_results,
               got_prefixes, got_quads.as<Quad>());
    rig.expect(got_results, results);
    rig.expect(got_prefixes, prefixes);
    rig.expect(got_quads, quads);

    const auto sums = rig.output<int>(24UL * width);
    rig.launch(rig.kernel("row_walks.cu", "rows_along_x"), {{3, 2}, {4, 16, 2}}, on_device, width,
               sums);
    rig.expect(sums,
               tabulate<int>(sums.size(), [&](int i) { return table[i] + 1000 * (i / width); }));
  }
}

DEVICE_TEST("a sum in memory sees its own updates when two arguments overlap") {
  constexpr int width = 11;
  const auto values = random_values<int>(64UL * width, 0, 999);
  std::vector<int> apart(64, 5);
  std::vector<int> within = values;
  const auto sums = rig.upload(apart);
  for (std::size_t i = 0; i < values.size(); ++i) {
    apart[i / width] += values[i];
    within[i / width * width + 3] += within[i];
  }
  const auto rows = rig.upload(values);
  const Kernel sum = rig.kernel("row_walks.cu", "sum_in_place");
  rig.launch(sum, {1, 64}, rows, width, sums, 1);
  rig.expect(sums, apart);
  rig.launch(sum, {1, 64}, rows, width, rows.slice(3, rows.size() - 3), width);
  rig.expect(rows, within);
}

DEVICE_TEST("threads meet again after a grid-stride loop that they leave at different times") {
  constexpr int threads = 3 * 128;
  for (const int n : {0, 45, threads, 4 * threads + 173}) {
    CAPTURE(n);
    const auto values = random_values<int>(n, -1000, 1000);
    std::vector<int> by_warp(threads / 32);
    std::vector<int> by_block(3);
    for (int i = 0; i < n; ++i) {
      by_warp[i % threads / 32] += values[i];
      by_block[i % threads / 128] += values[i];
    }
    const auto doubled = rig.output<int>(n);
    const auto warp_sums = rig.output<int>(by_warp.size());
    const auto block_sums = rig.output<int>(by_block.size());
    rig.launch(rig.kernel("access_patterns.cu", "strided_sums"), {3, 128}, rig.upload(values),
               doubled, warp_sums, block_sums, n);
    rig.expect(doubled, tabulate<int>(n, [&](int i) { return 2 * values[i]; }));
    rig.expect(warp_sums, by_warp);
    rig.expect(block_sums, by_block);
  }
}

DEVICE_TEST("lanes meet at a shuffle from both sides of a branch") {
  const auto values = random_values<int>(64, 0, 1000);
  const auto offered = [&](int t) { return values[t] % 2 != 0 ? 3 * values[t] : -values[t]; };
  const auto odd = rig.output<int>(64);
  const auto even = rig.output<int>(64);
  rig.launch(rig.kernel("access_patterns.cu", "meet_across_a_branch"), {1, 64}, rig.upload(values),
             odd, even);
  rig.expect(odd, tabulate<int>(64, [&](int t) {
               return values[t] % 2 != 0 ? offered(t ^ 1) : poison<int>();
             }));
  rig.expect(even, tabulate<int>(64, [&](int t) {
               return values[t] % 2 == 0 ? offered(t ^ 2) : poison<int>();
             }));
}

}  // namespace
}  // namespace crosswarp::conformance
