// Warp operations under partial masks, cooperative groups and CUB, against loops over lists.

#include <algorithm>

#include "tests/conformance/kernels/collective_rows.cuh"
#include "tests/conformance/rows.hpp"

namespace crosswarp::conformance {
namespace {

using Group = std::vector<int>;

Group range(int first, int last) {
  return tabulate<int>(std::min(last, collective_threads) - first,
                       [=](int k) { return first + k; });
}

/// What one thread should get.
struct Thread {
  const std::vector<int>& values;
  int t;
  Group block = range(0, collective_threads);
  Group alike = where(tile(32), [](int x) { return x & 1; });

  Group tile(int size) const { return range(t / size * size, (t / size + 1) * size); }
  Group where(Group group, const std::function<int(int)>& key) const {
    std::erase_if(group, [&](int k) { return key(values[k]) != key(values[t]); });
    return group;
  }
  Group before(const Group& group) const { return {group.begin(), std::ranges::find(group, t)}; }
  Group through(const Group& group) const {
    return {group.begin(), std::ranges::find(group, t) + 1};
  }
  int first(int period, int x) const { return t % period == 0 ? x : 0; }

  int fold(const Group& group, const std::function<int(int, int)>& combine) const {
    int result = group.empty() ? 0 : values[group[0]];
    for (std::size_t k = 1; k < group.size(); ++k) result = combine(result, values[group[k]]);
    return result;
  }
  int sum(const Group& group) const { return fold(group, std::plus()); }
  int least(const Group& group) const { return fold(group, std::ranges::min); }
  int composed(const Group& group) const {
    unsigned x = 0;
    for (const int k : group) x = x * affine_of(values[k]).scale + affine_of(values[k]).shift;
    return int(x);
  }
  unsigned ballot(const Group& group) const {
    unsigned votes = 0;
    for (std::size_t k = 0; k < group.size(); ++k) votes |= unsigned(values[group[k]] > 0) << k;
    return votes;
  }
  int positives(const Group& group) const {
    return int(std::ranges::count_if(group, [&](int k) { return values[k] > 0; }));
  }
  static unsigned lanes(const Group& group) {
    unsigned mask = 0;
    for (const int k : group) mask |= 1u << k % 32;
    return mask;
  }

#define RESULT(value, reference) {#value, int(reference)},
  using Results = std::vector<std::pair<const char*, int>>;
  Results warps() const { return {WARP_COLLECTIVES(RESULT)}; }
  Results groups() const { return {GROUP_COLLECTIVES(RESULT)}; }
  Results cub_blocks() const { return {CUB_COLLECTIVES(RESULT)}; }
};

void check_rows(Rig& rig, const std::string& kernel, Thread::Results (Thread::*reference)() const) {
  const auto values = random_values<int>(collective_threads, -1000, 1000);
  std::vector<Thread::Results> wanted;
  for (int t = 0; t < collective_threads; ++t) wanted.push_back((Thread{values, t}.*reference)());
  const auto results = rig.output<int>(wanted[0].size() * values.size());
  rig.launch(rig.kernel("collectives.cu", kernel), {1, {20, 4}}, rig.upload(values), results);
  Rows rows(rig, results, values.size());
  for (std::size_t row = 0; row < wanted[0].size(); ++row) {
    rows.expect(wanted[0][row].first, [&](int t) { return wanted[t][row].second; });
  }
}

DEVICE_TEST("reductions, matches and votes heed their masks") {
  check_rows(rig, "warps", &Thread::warps);
}

DEVICE_TEST("tiles and coalesced groups rank, exchange, reduce and scan") {
  check_rows(rig, "groups", &Thread::groups);
}

DEVICE_TEST("CUB's block and warp collectives combine in order") {
  check_rows(rig, "cub_blocks", &Thread::cub_blocks);
}

DEVICE_TEST("tiles of several warps synchronise apart from each other") {
  auto values = random_values<int>(256, -1000, 1000);
  const auto results = rig.output<int>(4 * values.size());
  rig.launch(rig.kernel("collectives.cu", "wide_tiles"), {1, 256}, rig.upload(values), results);
  for (std::size_t tile = 0; tile < 4; ++tile) {
    const std::span members = std::span(values).subspan(64 * tile, 64);
    for (std::size_t round = 0; round < tile; ++round) {
      const int least = std::ranges::min(members);
      for (int& value : members) value += least;
    }
  }
  std::vector<int> wanted;
  int sum = 0;
  for (const int value : values) {
    wanted.insert(wanted.end(), {value, sum + value, sum, values[100] + 1});
    sum += value;
  }
  rig.expect(results, wanted);
}

DEVICE_TEST("grid sync is refused by name") {
  CHECK_THROWS_WITH_AS(rig.kernel("collectives.cu", "grid_sync").prepare(64),
                       doctest::Contains("grid sync"), CompileError);
}

#undef RESULT

}  // namespace
}  // namespace crosswarp::conformance
