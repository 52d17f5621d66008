// Barriers in loops, in functions, under conditions and after early returns.

#include <algorithm>
#include <numeric>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("barriers work inside functions, inside loops that each block runs differently") {
  constexpr int threads = 100;
  constexpr int blocks = 4;
  std::vector<int> wanted = random_values<int>(blocks * threads, 0, 999);
  const auto values = rig.upload(wanted);
  for (int block = 0; block < blocks; ++block) {
    const auto row = std::span(wanted).subspan(std::size_t(block) * threads, threads);
    for (int round = 0; round <= block; ++round) {
      for (int& value : row) value %= 1000;
      std::partial_sum(row.begin(), row.end(), row.begin());
    }
  }
  rig.launch(rig.kernel("barriers.cu", "scan_repeatedly"), {blocks, threads}, values);
  rig.expect(values, wanted);
}

DEVICE_TEST("a loop of barriers ends on a flag in shared memory") {
  constexpr std::ptrdiff_t keys = 97;
  std::vector<int> wanted = random_values<int>(3 * keys, -500, 500);
  const auto values = rig.upload(wanted);
  for (auto row = wanted.begin(); row != wanted.end(); row += keys) std::sort(row, row + keys);
  rig.launch(rig.kernel("barriers.cu", "sort_until_settled"), {.grid = 3, .block = 48}, values);
  rig.expect(values, wanted);
}

DEVICE_TEST("threads synchronise in the first rounds of a loop whose length differs by thread") {
  for (const int threads : {1, 33, 256}) {
    INFO(threads, " threads");
    std::vector<int> row = tabulate<int>(threads, [](int t) { return t + 1; });
    for (int round = 0; round < 3; ++round) {
      row = tabulate<int>(threads, [&](int t) { return row[t] + row[(t + 1) % threads]; });
    }
    for (int t = 0; t < threads; ++t) {
      for (int round = 3; round < 3 + t % 4; ++round) row[t] = 3 * row[t] + round;
    }
    const auto results = rig.output<int>(2 * row.size());
    rig.launch(rig.kernel("barriers.cu", "uneven_rounds"), {.grid = 2, .block = threads}, results);
    rig.expect(results, tabulate<int>(results.size(), [&](int i) { return row[i % threads]; }));
  }
}

DEVICE_TEST("code around barriers that arguments switch on and off runs once") {
  for (int choice = 0; choice < 8; ++choice) {
    const bool first = choice & 1;
    const bool second = choice & 2;
    const int rounds = choice & 4 ? 3 : 0;
    INFO("first ", first, ", second ", second, ", rounds ", rounds);
    const auto counters = rig.upload(std::vector(5 * 80, 0));
    rig.launch(rig.kernel("barriers.cu", "switched_barriers"), {.grid = 2, .block = 40}, counters,
               first, second, rounds);
    const int counts[] = {1, first, 1, rounds, 1};
    rig.expect(counters, tabulate<int>(counters.size(), [&](int i) { return counts[i % 5]; }));
  }
}

DEVICE_TEST("a tree sum is right when half the threads return each round") {
  const auto values = random_values<int>(5 * 128, -10'000, 10'000);
  const auto sums = rig.output<int>(5);
  rig.launch(rig.kernel("barriers.cu", "sum_while_leaving"), {.grid = 5, .block = 128},
             rig.upload(values), sums);
  std::vector<int> wanted(5);
  for (std::size_t i = 0; i < values.size(); ++i) wanted[i / 128] += values[i];
  rig.expect(sums, wanted);
}

DEVICE_TEST("threads, warps and blocks that return at once do not hold up a barrier") {
  constexpr std::ptrdiff_t count = 2 * 96 + 41;
  std::vector<int> wanted = random_values<int>(count, 0, 1'000'000);
  const auto mirrored = rig.output<int>(count);
  rig.launch(rig.kernel("barriers.cu", "mirror_the_rest"), {.grid = 4, .block = 96},
             rig.upload(wanted), mirrored, count);
  for (std::ptrdiff_t start = 0; start < count; start += 96) {
    std::reverse(wanted.begin() + start, wanted.begin() + std::min(start + 96, count));
  }
  rig.expect(mirrored, wanted);
}

DEVICE_TEST("a value comes from either side of a branch that has barriers on one") {
  const auto values = tabulate<int>(64, [](int i) { return 3 * i + 1; });
  const auto results = rig.output<int>(128);
  rig.launch(rig.kernel("barriers.cu", "value_from_either_side"), {2, 64}, rig.upload(values),
             results);
  rig.expect(results, tabulate<int>(128, [&](int i) {
               return i < 64 ? values[i] - 3 : 4 + (values[i - 64] ^ values[127 - i]);
             }));
}

DEVICE_TEST("threads that have left a loop stay out of the loop inside it") {
  const auto values = random_values<int>(64, 0, 999);
  const auto results = rig.output<unsigned>(64);
  rig.launch(rig.kernel("barriers.cu", "even_loop_in_an_uneven_one"), {1, 64}, rig.upload(values),
             3, 5, results);
  rig.expect(results, tabulate<unsigned>(64, [&](unsigned t) {
               unsigned value = t;
               for (unsigned i = 0; i < (values[t] % 4 == 0 ? 5 : 15); ++i)
                 value = value * 3 + values[(t + i % 5) % 64];
               return value + 64;
             }));
}

DEVICE_TEST("a barrier orders global memory too") {
  constexpr int threads = 80;
  constexpr int rounds = 9;
  const auto start = random_values<int>(3 * threads, 0, 1'000'000);
  const auto values = rig.upload(start);
  rig.launch(rig.kernel("barriers.cu", "relay_through_global"), {3, threads}, values, rounds);
  rig.expect(values, tabulate<int>(start.size(), [&](int i) {
               return start[i - i % threads + (i + 37 * rounds) % threads] +
                      rounds * (rounds - 1) / 2;
             }));
}

DEVICE_TEST("1,024 threads keep 16 KiB each across a barrier") {
  auto threads = static_cast<unsigned>(sized(1024, 32));
  const Kernel kernel = rig.kernel("barriers.cu", "large_private_state");
  if (!rig.has(rig.device.limits().max_threads >= threads, "blocks of 1,024 threads")) return;
  const unsigned most = kernel.limits(threads).max_threads;
  if (!rig.has(most >= threads, "16 MiB of private memory for a block")) threads = most;
  const auto results = rig.output<unsigned>(std::size_t{2} * threads);
  rig.launch(kernel, {.grid = 2, .block = threads}, results, 5);
  rig.expect(results, tabulate<unsigned>(results.size(), [&](unsigned at) {
               const unsigned t = at % threads;
               unsigned sum = 0;
               for (unsigned i = 0; i < 64; ++i) {
                 const unsigned written = (3 * (threads - 1 - t) + 61 * i) % 4096;
                 sum += written * written + t;
               }
               return sum;
             }));
}

}  // namespace
}  // namespace crosswarp::conformance
