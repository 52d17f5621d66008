// Spin locks and flags: a thread that waits lets the others of its block go on.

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

}  // namespace
}  // namespace crosswarp::conformance
