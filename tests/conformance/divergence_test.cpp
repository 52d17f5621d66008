// Divergent switches, loops, gotos and private arrays, against the host's compiler.

#include "tests/conformance/kernels/divergence.cuh"
#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("each thread takes its own way through switches, loops, gotos and private arrays") {
  const auto count = static_cast<unsigned>(sized(1000, 200));
  std::vector<unsigned> values = random_values<unsigned>(count, 0, 50'000);
  // One warp that stays together, and one whose lanes count up.
  for (unsigned i = 0; i < 64; ++i) values[i] = i < 32 ? 4321 : i - 32;
  std::vector<unsigned> wanted(divergent_paths * values.size());
  for (std::size_t i = 0; i < count; ++i) {
    take_all_paths(values.data(), count, values[i], &wanted[divergent_paths * i]);
  }
  for (const Dim3 block : {Dim3(64), Dim3(5, 9)}) {
    INFO("block ", block.x, ",", block.y);
    const auto results = rig.output<unsigned>(wanted.size());
    rig.launch(rig.kernel("divergence.cu", "diverge"), {count / block.volume() + 1, block},
               rig.upload(values), results, count);
    rig.expect(results, wanted);
  }
}

DEVICE_TEST("a branch touches memory only for the threads that take it") {
  std::vector<int> keys = random_values<int>(64, 0, 500);
  keys[45] = 777;
  const auto results = rig.output<int>(65);
  rig.launch(rig.kernel("divergence.cu", "untaken_accesses"), {.grid = 1, .block = 64},
             rig.upload(keys), nullptr, nullptr, results);
  keys.push_back(45);
  rig.expect(results, keys);
}

}  // namespace
}  // namespace crosswarp::conformance
