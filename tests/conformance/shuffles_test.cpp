// Shuffles, votes and the volatile last-warp idiom.

#include <climits>
#include <numeric>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

/// Appends what the four shuffles give 64 threads, by the rules of PTX's shfl.sync.
template <typename T>
void model_four_ways(std::vector<T>& rows, const std::vector<T>& values, const int* operands,
                     int width) {
  for (int way = 0; way < 4; ++way) {
    for (int t = 0; t < 64; ++t) {
      const int lane = t % 32;
      const int operand = operands[t] & 31;
      const int first = lane - lane % width;
      const int sources[] = {first + operand % width, lane - operand, lane + operand,
                             lane ^ operand};
      // A butterfly may read an earlier segment, but not a later one.
      const bool in_range = way == 1 ? sources[way] >= first : sources[way] < first + width;
      rows.push_back(values[t - lane + (in_range ? sources[way] : lane)]);
    }
  }
}

template <typename T>
void check_widths(Rig& rig, const std::string& kernel, const std::vector<T>& values) {
  std::vector<int> operands = random_values<int>(64, 0, 31);
  for (const int uniform : {0, 1, 2, 5, 16, 31, 32, 35, -1}) {
    operands.insert(operands.end(), 64, uniform);
  }
  std::vector<T> wanted;
  for (std::size_t row = 0; row < operands.size(); row += 64) {
    for (int width = 2; width <= 32; width *= 2)
      model_four_ways(wanted, values, &operands[row], width);
  }
  const auto rows = rig.output<T>(wanted.size());
  rig.launch(rig.kernel("shuffles.cu", kernel), {.grid = operands.size() / 64, .block = 64},
             rig.upload(values), rig.upload(operands), rows);
  rig.expect(rows, wanted);
}

DEVICE_TEST("the four shuffles honour every width, for lanes in and out of range") {
  check_widths(rig, "shuffle_widths<int>", random_values<int>(64, INT_MIN, INT_MAX));
  check_widths(rig, "shuffle_widths<unsigned long long>",
               random_values<unsigned long long>(64, 0, ULLONG_MAX));
}

DEVICE_TEST("shuffles by constants follow the same rules") {
  const auto values = random_values<float>(64, -1, 1);
  std::vector<float> wanted;
  for (const auto& [operand, width] : {std::pair(1, 32), std::pair(3, 8), std::pair(20, 16)}) {
    model_four_ways(wanted, values, std::vector(64, operand).data(), width);
  }
  const auto rows = rig.output<float>(wanted.size());
  rig.launch(rig.kernel("shuffles.cu", "shuffle_constants"), {.grid = 1, .block = 64},
             rig.upload(values), rows);
  rig.expect(rows, wanted);
}

DEVICE_TEST("a warp is 32 consecutive threads, whatever the block's shape") {
  std::vector<int> values = random_values<int>(2 * 96, -1000, 1000);
  for (int lane = 0; lane < 32; ++lane) {
    values[32 + lane] = 1 + lane;
    values[128 + lane] = -lane;
  }
  std::vector<int> wanted;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int* const warp = &values[i - i % 32];
    unsigned ballot = 0;
    for (int lane = 0; lane < 32; ++lane) ballot |= unsigned(warp[lane] > 0) << lane;
    wanted.insert(wanted.end(), {std::accumulate(warp, warp + 32, 0), int(ballot), ballot != 0,
                                 ballot == UINT_MAX});
  }
  for (const Dim3 block : {Dim3(96), Dim3(8, 4, 3)}) {
    const auto results = rig.output<int>(wanted.size());
    rig.launch(rig.kernel("shuffles.cu", "vote_and_sum"), {2, block}, rig.upload(values), results);
    rig.expect(results, wanted);
  }
}

DEVICE_TEST("one warp, half a warp, or warps that loop differently can shuffle") {
  const auto values = random_values<int>(128, 0, 1'000'000);
  const auto rows = rig.output<int>(4 * 128);
  rig.launch(rig.kernel("shuffles.cu", "divergent_shuffles"), {.grid = 1, .block = 128},
             rig.upload(values), rows);
  rig.expect(rows, tabulate<int>(rows.size(), [&](int at) {
               const int lane = at % 32;
               const int warp = at % 128 / 32;
               const auto from = [&](int source) { return values[32 * warp + source]; };
               const int by_row[] = {
                   from(warp == 2 ? 31 - lane : lane), from(lane >= 16 ? lane ^ 5 : lane),
                   from((lane + 2 * warp) % 32) + 2 * warp, lane % 2 ? from(7) : -from(30 - lane)};
               return by_row[at / 128];
             }));
}

DEVICE_TEST("volatile shared accesses keep a warp in step") {
  const auto values = random_values<int>(3 * 128, -10'000, 10'000);
  const auto input = rig.upload(values);
  const auto sums = rig.output<int>(3);
  rig.launch(rig.kernel("shuffles.cu", "sum_with_volatile"), {.grid = 3, .block = 128}, input,
             sums);
  std::vector<int> wanted(3);
  for (std::size_t i = 0; i < values.size(); ++i) wanted[i / 128] += values[i];
  rig.expect(sums, wanted);

  const auto scanned = rig.output<int>(64);
  rig.launch(rig.kernel("shuffles.cu", "scan_with_volatile"), {.grid = 1, .block = 64}, input,
             scanned);
  rig.expect(scanned, tabulate<int>(64, [&](int t) {
               return std::accumulate(&values[t - t % 32], &values[t + 1], 0);
             }));
}

}  // namespace
}  // namespace crosswarp::conformance
