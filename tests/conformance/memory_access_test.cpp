// Cache hints, pipelined copies, fences, the clock, and pointers inside data.

#include <crosswarp/texture.hpp>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("loads and stores with cache hints move values of every size") {
  const auto bytes = random_values<char>(384ul * (1 + 2 + 4 + 8 + 4 + 16), 0, 126);
  const auto copy = rig.output<char>(bytes.size());
  rig.launch(rig.kernel("memory_access.cu", "hinted_copies"), {1, 64}, rig.upload(bytes), copy);
  rig.expect(copy, bytes);
}

DEVICE_TEST("a pipeline delivers its stages in order, with zeros where asked") {
  constexpr int stages = 5;
  const auto values = random_values<int>(256ul * stages, -1000, 1000);
  const auto sums = rig.output<int>(64);
  rig.launch(rig.kernel("memory_access.cu", "pipelined_sums"), {1, 64}, rig.upload(values), stages,
             sums);
  std::vector wanted(64, 0);
  for (std::size_t i = 0; i < values.size(); ++i)
    wanted[63 - i / 4 % 64] += i % 4 < 3 ? values[i] : 0;
  rig.expect(sums, wanted);
}

DEVICE_TEST("the last block sees what the others wrote before their fences") {
  const std::size_t blocks = sized(3000, 5);
  const auto values = random_values<int>(64 * blocks, -1000, 1000);
  const auto finished = rig.upload(std::vector{0u});
  const auto total = rig.upload(std::vector{0});
  rig.launch(rig.kernel("memory_access.cu", "last_block_sums"), {blocks, 64}, rig.upload(values),
             rig.output<int>(blocks), finished, total);
  int wanted = 0;
  for (const int value : values) wanted += value;
  rig.expect(total, {wanted});
  rig.expect(finished, {0u});
}

DEVICE_TEST("the clock advances") {
  const auto waited = rig.output<int>(64);
  rig.launch(rig.kernel("memory_access.cu", "wait_for_ticks"), {1, 64}, 1000, waited);
  rig.expect(waited, std::vector(64, 1));
}

DEVICE_TEST("pointers in arguments and in buffers are followed, written through and stored") {
  if (!rig.has(rig.device.capabilities().device_addresses, "device_addresses")) return;
  struct Node {
    std::uint64_t next, cell;
    int value;
  };
  struct Lists {
    std::uint64_t heads[2], weights;
  };
  // The even nodes are one list, and the odd ones the other.
  constexpr std::size_t count = 50;
  const auto values = random_values<int>(count, -100, 100);
  const auto weights = random_values<int>(count, -100, 100, 2);
  const auto nodes = rig.output<Node>(count);
  const auto cells = rig.upload(std::vector(count, 0));
  const auto address = [&](std::size_t i) { return i < count ? nodes.slice(i, 1).address() : 0; };
  rig.queue.write(nodes, tabulate<Node>(count, [&](std::size_t i) {
                    return Node{address(i + 2), cells.slice(i, 1).address(), values[i]};
                  }));
  const auto texels = rig.upload(weights);
  const Texture texture(texels);
  const auto sums = rig.output<int>(64);
  const auto stops = rig.output<std::uint64_t>(64);
  rig.launch(rig.kernel("memory_access.cu", "walk_lists"),
             {.grid = 1, .block = 64, .uses = {nodes, cells, texels}},
             Lists{{address(0), address(1)}, texture.address()}, sums, stops);

  std::vector wanted_sums(64, 0);
  std::vector visits(count, 0);
  for (std::size_t t = 0; t < 64; ++t) {
    for (std::size_t i = t % 2; i < count && i / 2 < t; i += 2) {
      wanted_sums[t] += values[i] * weights[i / 2];
      ++visits[i];
    }
  }
  rig.expect(sums, wanted_sums);
  rig.expect(cells, visits);
  rig.expect(stops, tabulate<std::uint64_t>(64, [&](int t) { return address(t % 2 + 2 * t); }));
}

DEVICE_TEST("bools that are read as one word keep their places") {
  const auto flags = random_values<std::uint8_t>(4 * 40, 0, 1);
  const auto chosen = rig.output<float>(flags.size());
  rig.launch(rig.kernel("memory_access.cu", "choose_by_flags"), {.grid = 1, .block = 40},
             rig.upload(flags), chosen);
  rig.expect(chosen,
             tabulate<float>(flags.size(), [&](int i) { return i % 4 + (flags[i] ? 1 : 5); }));
}

}  // namespace
}  // namespace crosswarp::conformance
