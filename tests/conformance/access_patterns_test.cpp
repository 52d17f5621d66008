// A device may treat regular addresses and loops specially, but the answers stay the same.

#include "tests/conformance/kernels/access_patterns.cuh"
#include "tests/conformance/harness.hpp"
#include "tests/conformance/kernels/far_lanes.cuh"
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

DEVICE_TEST("reads of every width find their elements, however close together the lanes are") {
  constexpr int n = 150;
  constexpr int size = 5000;
  const auto ints = random_values<int>(size, -30000, 30000);
  const auto bytes = tabulate<signed char>(size, [&](int i) { return ints[i]; });
  const auto shorts = tabulate<short>(size, [&](int i) { return -ints[i]; });
  const auto longs = tabulate<long long>(size, [&](int i) { return ints[i] * (1LL << 35) + i; });
  // The narrow tables start in the middle of a word.
  const auto byte_table = rig.upload(bytes).slice(3, size - 3);
  const auto short_table = rig.upload(shorts).slice(1, size - 1);
  const auto int_table = rig.upload(ints);
  const auto long_table = rig.upload(longs);
  for (const int step : {0, 5, 16, 33, 67, 68, 69, 250, -7, -64}) {
    for (const int jitter : {0, 1, 70}) {
      INFO("step ", step, ", jitter ", jitter);
      constexpr int origin = 701;
      const auto out = rig.output<long long>(n);
      rig.launch(rig.kernel("far_lanes.cu", "resample"), {3, 64}, byte_table, short_table,
                 int_table, long_table, origin, step, jitter, n, out);
      rig.expect(out, tabulate<long long>(n, [&](int i) {
                   const int at = resampled_index(i, origin, step, jitter);
                   const int other = resampled_index(i, origin + 1, step, 0);
                   return bytes[at + 3] + 3 * shorts[at + 1] + 5 * ints[at] + 7 * longs[at] +
                          11 * bytes[other + 3] + 13 * ints[other];
                 }));
    }
  }
}

DEVICE_TEST("a scatter by some lanes writes only their elements") {
  constexpr int step = 9;
  const auto ints = rig.output<int>(64UL * step);
  const auto longs = rig.output<long long>(64UL * step);
  rig.launch(rig.kernel("far_lanes.cu", "scatter_some"), {1, 64}, step, ints, longs);
  const auto is_written = [](int i) { return i % step == 0 && i / step % 3 != 0; };
  rig.expect(ints, tabulate<int>(ints.size(),
                                 [&](int i) { return is_written(i) ? i / step : poison<int>(); }));
  rig.expect(longs, tabulate<long long>(longs.size(), [&](int i) {
               return is_written(i) ? 63 - i / step : poison<long long>();
             }));
}

DEVICE_TEST("a thread updates its record in order, whether or not the arguments overlap") {
  constexpr std::size_t spacing = record_fields + 1;
  auto records = random_values<int>(128 * spacing, -999, 999);
  std::vector apart(records.size(), poison<int>());
  const auto from = rig.upload(records);
  for (std::size_t first = 0; first < records.size(); first += spacing) {
    update_record(&records[first], &apart[first]);
    update_record(&records[first], &records[first + 1]);
  }
  const auto to = rig.output<int>(apart.size());
  const Kernel update = rig.kernel("far_lanes.cu", "update_records");
  rig.launch(update, {2, 64}, from, to);
  rig.expect(to, apart);
  rig.launch(update, {2, 64}, from, from.slice(1, from.size() - 1));
  rig.expect(from, records);
}

DEVICE_TEST("threads walk short and long rows, into a copy that may overlap them") {
  constexpr int threads = 77;
  for (const int width : {1, 15, 16, 17, 75}) {
    for (const int shift : {0, 1}) {
      INFO("width ", width, ", shift ", shift);
      auto rows = random_values<int>(threads * (width + 1UL), 0, 999);
      const auto got_rows = rig.upload(rows);
      std::vector<int> results(3UL * threads);
      for (int thread = 0; thread < threads; ++thread)
        walk_long_row(rows.data(), &rows[shift], thread, width, results.data());
      const auto got_results = rig.output<int>(results.size());
      rig.launch(rig.kernel("far_lanes.cu", "walk_long_rows"), {2, 64}, got_rows,
                 got_rows.slice(shift, rows.size() - shift), threads, width, got_results);
      rig.expect(got_rows, rows);
      rig.expect(got_results, results);
    }
  }
}

DEVICE_TEST("bytes are looked up in a table wherever it lies in its page") {
  constexpr int n = 300;
  const auto bytes = random_values<unsigned char>(4096 + 256, 0, 255);
  const auto keys = tabulate<unsigned char>(n, [](int i) { return 37 * i % 256; });
  const auto on_device = rig.upload(bytes);
  // One of these crosses the end of a page, whatever the buffer's address.
  for (int start = 0; start <= 4096; start += 195) {
    CAPTURE(start);
    const unsigned char* table = &bytes[start];
    const auto out = rig.output<int>(n);
    rig.launch(rig.kernel("far_lanes.cu", "look_up_bytes"), {5, 64}, on_device.slice(start, 256),
               rig.upload(keys), n, out);
    rig.expect(out, tabulate<int>(n, [&](int i) {
                 return table[keys[i]] | table[keys[i] ^ 128] << 8 |
                        table[(keys[i] * 7 + i) & 63] << 16;
               }));
  }
}

DEVICE_TEST("threads search rows by the best index so far, and trees with a stack") {
  constexpr int threads = 77;
  for (const int width : {1, 2, 9, 43}) {
    CAPTURE(width);
    auto rows = random_values<int>(threads * width + 32, 0, 19);
    const auto got_rows = rig.upload(rows);
    std::vector<int> results(std::size_t{row_searches} * threads);
    for (std::size_t thread = 0; thread < threads; ++thread)
      search_row(&rows[thread * width], width, &results[thread * row_searches]);
    const auto got_results = rig.output<int>(results.size());
    const auto digests = rig.output<int>(threads);
    rig.launch(rig.kernel("far_lanes.cu", "search_rows"), {2, 64}, got_rows, threads, width,
               got_results, digests);
    rig.expect(got_results, results);
    rig.expect(digests, tabulate<int>(threads, [&](int thread) {
                 return visit_tree(&rows[rows.size() - 32], thread);
               }));
  }
}

DEVICE_TEST("pixels are copied whatever their number of channels") {
  constexpr int width = 37;
  for (const int channels : {1, 2, 3, 4, 5, 17}) {
    CAPTURE(channels);
    const auto in = random_values<unsigned char>(8UL * width * channels, 0, 255);
    const auto out = rig.output<unsigned char>(in.size());
    const auto sums = rig.output<short>(in.size());
    rig.launch(rig.kernel("far_lanes.cu", "mirror_pixels"), {{3, 2}, {16, 4}}, width, channels,
               rig.upload(in), out, sums);
    rig.expect(out, tabulate<unsigned char>(in.size(), [&](int i) {
                 return in[i + (width - 1 - 2 * (i / channels % width)) * channels];
               }));
    rig.expect(sums, tabulate<short>(in.size(), [&](int i) {
                 return i % channels == 0 ? poison<short>() : in[i] + channels;
               }));
  }
}

DEVICE_TEST("an unsigned counter wraps around in the middle of a row") {
  constexpr unsigned width = 21;
  constexpr unsigned shift = -100U;
  const auto rows = random_values<int>(64UL * width, 0, 999);
  std::vector<long long> digests(64);
  for (unsigned i = 0; i < rows.size(); ++i)
    digests[i / width] = (digests[i / width] * 3 + rows[i] + (i + shift)) & 0xffffffffff;
  const auto got = rig.output<long long>(digests.size());
  rig.launch(rig.kernel("far_lanes.cu", "digest_wrapping"), {1, 64}, rig.upload(rows), width, shift,
             got);
  rig.expect(got, digests);
}

DEVICE_TEST("each thread of a block whose rows do not fill a warp runs once") {
  constexpr int width = 300 * 10;
  const auto cells = rig.upload(std::vector<int>(width * 6UL * 4));
  rig.launch(rig.kernel("far_lanes.cu", "count_cells"), {{300, 2, 2}, {10, 3, 2}}, width, 6, cells);
  rig.expect(cells, tabulate<int>(cells.size(), [](int i) { return i % 10 + 1000; }));

  const auto image = random_values<int>(30UL * 20, 0, 999);
  const auto mirrored = rig.output<int>(image.size());
  rig.launch(rig.kernel("far_lanes.cu", "mirror_tiles"), {{3, 2}, {10, 10}}, 30, rig.upload(image),
             mirrored);
  rig.expect(mirrored, tabulate<int>(image.size(), [&](int i) {
               return image[i + (9 - 2 * (i / 30 % 10)) * 30] + 100;
             }));
}

DEVICE_TEST("64-bit division is exact on both sides of what a double holds") {
  std::vector<long long> a;
  std::vector<long long> b;
  std::vector<long long> wanted;
  for (const long long top :
       {1000LL, 1LL << 32, (1LL << 52) - 1, (1LL << 52) + 9, (1LL << 53) + 20, 1LL << 62, 20LL}) {
    for (const long long divisor : {1LL, 3LL, 67108865LL, top - 1, -7LL}) {
      for (int lane = 0; lane < 32; ++lane) {
        const long long x = a.emplace_back(top - lane);
        const auto word = static_cast<std::uint64_t>(x);
        b.push_back(divisor);
        wanted.insert(wanted.end(),
                      {x / divisor, x % divisor, static_cast<long long>(word / 1000003),
                       static_cast<long long>(word % static_cast<std::uint64_t>(divisor))});
      }
    }
  }
  const auto out = rig.output<long long>(wanted.size());
  rig.launch(rig.kernel("far_lanes.cu", "divide_longs"), {a.size() / 32, 32}, rig.upload(a),
             rig.upload(b), out);
  rig.expect(out, wanted);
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
