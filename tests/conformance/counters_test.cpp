// 32-bit atomics: no update is lost, and each gives the value that it replaced.

#include <algorithm>
#include <bit>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

std::vector<int> updated(std::vector<int> cells, std::span<const int> values) {
  for (const int value : values) {
    cells = {cells[0] + value,
             cells[1] - value,
             std::min(cells[2], value),
             std::max(cells[3], value),
             cells[4] & (value | 0x7F0F0F0F),
             cells[5] | (value & 0x00F0F0F0),
             cells[6] ^ value,
             int(std::max(unsigned(cells[7]), unsigned(value))),
             (cells[8] + 1) % 13,
             (cells[9] + 12) % 13,
             std::bit_cast<int>(std::bit_cast<float>(cells[10]) + float(value % 100)),
             int(unsigned(cells[11]) * unsigned(value | 1))};
  }
  return cells;
}

DEVICE_TEST("no atomic update of global or shared memory is lost") {
  constexpr std::size_t threads = 70;
  const std::size_t blocks = sized(40, 3);
  const auto values = random_values<int>(blocks * threads, -500'000, 500'000);
  const std::vector start = {1, 2, 3, 4, -1, 0, 7, 8, 9, 10, std::bit_cast<int>(0.5f), 1};
  const auto totals = rig.upload(start);
  const auto block_totals = rig.output<int>(blocks * start.size());
  rig.launch(rig.kernel("counters.cu", "combine"), {blocks, threads}, rig.upload(values),
             rig.upload(start), totals, block_totals);
  rig.expect(totals, updated(start, values));
  std::vector<int> wanted;
  for (std::size_t block = 0; block < blocks; ++block) {
    const auto cells = updated(start, std::span(values).subspan(block * threads, threads));
    wanted.insert(wanted.end(), cells.begin(), cells.end());
  }
  rig.expect(block_totals, wanted);
}

DEVICE_TEST("atomics give each thread the value that it replaced") {
  const std::size_t blocks = sized(200, 3);
  const auto values = random_values<int>(64 * blocks, 0, 1'000'000);
  std::vector<int> odd;
  std::vector<int> wanted_bins(5);
  for (const int value : values) {
    if (value % 2) odd.push_back(value);
    ++wanted_bins[value % 5];
  }
  const auto state = rig.upload(std::vector{0, -1});
  const auto kept = rig.output<int>(odd.size());
  const auto displaced = rig.output<int>(values.size());
  const auto bins = rig.upload(std::vector(5, 0));
  rig.launch(rig.kernel("counters.cu", "keep_odd"), {blocks, 64}, rig.upload(values), state, kept,
             displaced, bins);
  rig.expect(bins, wanted_bins);

  const auto sorted = [](std::vector<int> numbers) {
    std::sort(numbers.begin(), numbers.end());
    return numbers;
  };
  expect_values(sorted(rig.queue.download(kept)), sorted(odd));
  std::vector<int> swapped = rig.queue.download(displaced);
  swapped.push_back(rig.queue.download(state)[1]);
  expect_values(sorted(swapped), tabulate<int>(swapped.size(), [](int i) { return i - 1; }));
}

}  // namespace
}  // namespace crosswarp::conformance
