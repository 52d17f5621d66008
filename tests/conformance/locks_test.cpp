// Spin locks and flags: a thread that waits lets the others of its block go on.

#include <algorithm>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("the lanes of a warp take a spin lock in turn") {
  constexpr int threads = 72;
  constexpr int blocks = 3;
  constexpr int index_sum = threads * (threads - 1) / 2;
  const auto locks = rig.upload(std::vector(blocks, 0));
  const auto totals = rig.upload(std::vector(blocks, 0));
  const auto shared_totals = rig.output<int>(blocks);
  rig.launch(rig.kernel("locks.cu", "lanes_take_a_lock"), {blocks, threads}, locks, totals,
             shared_totals);
  rig.expect(shared_totals, std::vector(blocks, index_sum));
  rig.expect(totals, tabulate<int>(blocks, [](int block) { return index_sum + threads * block; }));
  rig.expect(locks, std::vector(blocks, 0));
}

DEVICE_TEST("a warp can wait for a later warp of its block") {
  const auto results = rig.output<int>(2 * 128);
  rig.launch(rig.kernel("locks.cu", "warps_pass_a_baton"), {.grid = 2, .block = 128}, results);
  rig.expect(results, tabulate<int>(results.size(), [](int i) {
               int value = i % 32 + i / 128;
               for (int warp = 3; warp >= i % 128 / 32; --warp) value = 3 * value + warp;
               return value;
             }));
}

DEVICE_TEST("cuda::barrier completes each phase once, while threads drop out") {
  const auto values = random_values<int>(96, -1000, 1000);
  const auto seen = rig.output<int>(96);
  rig.launch(rig.kernel("arrivals.cu", "rounds"), {1, 96}, rig.upload(values), seen);
  rig.expect(seen, tabulate<int>(96, [&](int t) {
               int total = 0;
               for (int k = 0; k < 96; ++k) total += values[95 - k] * (1 + std::min(k % 4, t % 4));
               return total;
             }));
}

DEVICE_TEST("a pipeline carries batches from producers to consumers") {
  const auto values = random_values<int>(5 * 64, -1000, 1000);
  std::vector<int> wanted(96 + 3);
  const auto scanned = rig.upload(wanted);
  rig.launch(rig.kernel("arrivals.cu", "roles"), {1, 96}, rig.upload(values), scanned);
  std::fill(wanted.begin() + 96, wanted.end(), 32);
  for (int t = 0; t < 96; ++t) {
    int& total = wanted[96 + t / 32];
    wanted[t] = total;
    for (int batch = 0; batch < 5 && t >= 32; ++batch) total += values[64 * batch + t - 32];
  }
  rig.expect(scanned, wanted);
}

}  // namespace
}  // namespace crosswarp::conformance
