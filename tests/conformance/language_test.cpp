// Classes, lambdas, and structs as arguments and in memory.

#include <array>

#include "tests/conformance/harness.hpp"
#include "tests/conformance/kernels/language.cuh"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("classes, destructors and lambdas mean what they do on the host") {
  const auto values = random_values<int>(3 * 64, 0, 100'000);
  const auto results = rig.output<int>(values.size());
  rig.launch(rig.kernel("language.cu", "classes"), {.grid = 3, .block = 64}, rig.upload(values),
             results);
  rig.expect(results, tabulate<int>(values.size(), [&](int i) { return use_classes(values[i]); }));
}

DEVICE_TEST("128-bit integers divide, and convert to and from floating point") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  using Word = unsigned long long;
  const auto values = tabulate<Word>(65, [](int i) { return (i + 1) * 0x9e3779b97f4a7c15ULL; });
  const auto results = rig.output<Word>(64);
  rig.launch(rig.kernel("language.cu", "wide_integers"), {.grid = 1, .block = 64},
             rig.upload(values), results);
  rig.expect(results, tabulate<Word>(
                          64, [&](int i) { return use_wide_integers(values[i], values[i + 1]); }));
}

DEVICE_TEST("structs keep their padding and alignment between other arguments") {
  const auto seen = rig.output<long long>(19);
  rig.launch(rig.kernel("language.cu", "unpack_structs"), {.grid = 1, .block = 1}, 'a',
             TailPadded{-(1LL << 40), 'z'}, 'b', Flags{false, -300, true}, true,
             std::array{1.0f, 2.0f, 3.0f}, -4, Aligned{123'456}, 'e',
             std::array{4.0f, 5.0f, 6.0f, 7.0f}, -6, seen);
  rig.expect(seen, {'a', -(1LL << 40), 'z', 'b', 0, -300, 1, 1, -4, 123'456, 'e', -6,  //
                    1, 2, 3, 4, 5, 6, 7});
}

DEVICE_TEST("a thread changes only its own copy of a struct argument") {
  const Table table = {
      7, {{true, 11, false}, {false, -22, true}}, {1, 10, 100, 1000, 5, 6, 7, 8, 9}};
  int weighted = 0;
  for (int i = 0; i < table.length; ++i) weighted += (i + 1) * table.entries[i];
  const auto results = rig.output<int>(3 * 64);
  rig.launch(rig.kernel("language.cu", "edit_struct"), {.grid = 3, .block = 64}, table, results);
  rig.expect(results, tabulate<int>(results.size(), [&](int i) {
               const int t = i % 64;
               return weighted + (t % 7 + 1) * t + (t % 2 ? t : -22);
             }));
}

DEVICE_TEST("structs are copied whole through shared and global memory") {
  const auto items =
      tabulate<TailPadded>(64, [](int i) { return TailPadded{i * -(1LL << 35), char(i)}; });
  const auto reversed = rig.output<TailPadded>(64);
  rig.launch(rig.kernel("language.cu", "reverse_structs"), {.grid = 1, .block = 64},
             rig.upload(items), reversed);
  const auto got = rig.queue.download(reversed);
  for (int i = 0; i < 64; ++i) {
    REQUIRE(got[i].wide == items[63 - i].wide);
    REQUIRE(got[i].letter == items[63 - i].letter + 1);
  }
}

}  // namespace
}  // namespace crosswarp::conformance
