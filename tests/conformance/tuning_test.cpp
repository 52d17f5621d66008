// Occupancy, and the search for a kernel's fastest variant.

#include <crosswarp/array.hpp>
#include <crosswarp/tune.hpp>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

using tests::expect_error;

DEVICE_TEST("occupancy adds up, falls with shared memory, and suggests a block that runs") {
  const Kernel kernel = rig.kernel("tuning.cu", "stage");
  const Dim3 block = kernel.suggest_block();
  REQUIRE(block.volume() <= 96);
  const auto out = rig.output<int>(block.x);
  rig.launch(kernel, {.grid = 1, .block = block}, out);
  rig.expect(out, tabulate<int>(block.x, [](int t) { return 999 - t; }));

  const Occupancy occupancy = kernel.occupancy(block);
  CHECK(occupancy.blocks >= 1);
  CHECK(occupancy.threads == occupancy.blocks * block.x);
  CHECK(occupancy.warps == occupancy.blocks * ((block.x + 31) / 32));
  CHECK(occupancy.warps <= occupancy.max_warps);
  CHECK(occupancy.idle_units(1) == rig.device.info().compute_units - 1);

  const std::size_t most = kernel.limits(block).max_dynamic_shared_bytes;
  CHECK(kernel.occupancy(block, most).blocks >= 1);
  CHECK(kernel.occupancy(block, most).blocks <= occupancy.blocks);
  for (const std::size_t too_much : {most + 1, SIZE_MAX}) {
    CHECK(kernel.occupancy(block, too_much).blocks == 0);
    CHECK(kernel.occupancy(block, too_much).limited_by == Resource::shared_memory);
  }
  expect_error(ErrorCode::limit_exceeded, {"no block fits"},
               [&] { kernel.suggest_block(SIZE_MAX); });
  expect_error(ErrorCode::limit_exceeded, {"__launch_bounds__"}, [&] { kernel.occupancy(128); });
}

DEVICE_TEST("tuning rejects wrong variants, leaves the data alone, and remembers the winner") {
  if (!rig.has(sized(1, 0) == 1, "the speed for a slow variant")) return;
  const Program program = rig.program("tuning.cu");
  rig.queue.write(program.variable<float>("offset"), std::vector{100.0f});
  const auto host_x = random_values<float>(128, 1, 2);
  const auto x = rig.upload(host_x);
  const auto y = rig.upload(std::vector(128, 5.0f));
  // The program's own form, 0, is no define of its options, so it is listed first.
  TuneOptions options{
      .blocks = {64, 4096}, .defines = {{"FORM", {"0", "2", "4", "1"}}}, .force = true};
  const auto search = [&] {
    const auto launch_of = [](const Variant& variant) {
      return Launch{.grid = (128 + variant.block.x - 1) / variant.block.x, .block = variant.block};
    };
    return tune(rig.queue, program, "accumulate", options, launch_of, 128, x, y, 0.5f);
  };

  const Tuned tuned = search();
  CHECK_FALSE(tuned.remembered);
  REQUIRE(tuned.trials.size() == 8);
  const auto was_told = [&](int place, const char* words) {
    return tuned.trials[place].rejection.find(words) != std::string::npos;
  };
  CHECK(tuned.trials[0].milliseconds > 0);
  CHECK(was_told(1, "4096 threads"));
  CHECK(was_told(2, "y[127] is 5"));
  CHECK(was_told(4, "not written yet"));
  CHECK(tuned.trials[6].name == "block 64, FORM=1");
  CHECK(tuned.trials[6].rejection == "");
  const bool is_faster = tuned.trials[6].milliseconds * 1.02 < tuned.trials[0].milliseconds;
  CHECK(tuned.variant.number("FORM") == (is_faster ? 1 : 0));
  rig.expect(y, std::vector(128, 5.0f));

  options.force = false;
  const Tuned again = search();
  CHECK(again.remembered);
  CHECK(again.variant.defines == tuned.variant.defines);
  rig.launch(again.kernel, again.launch, 128, x, y, 0.5f);
  rig.expect(y, tabulate<float>(128, [&](int i) { return 105 + host_x[i] / 3; }),
             {.relative = 1e-6});
}

DEVICE_TEST("results that are there already do not let a variant pass that does nothing") {
  const Program program = rig.program("tuning.cu", {.defines = {{"FORM", "0"}}});
  const auto wanted = tabulate<int>(64, [](int t) { return t + 1; });
  const auto out = rig.upload(wanted);
  const auto search = [&](const TuneOptions& options) {
    return tune(
        rig.queue, program, "number", options, [](const Variant&) { return Launch{1, 64}; }, out);
  };
  const Tuned tuned = search({.defines = {{"FORM", {"3", "0"}}}, .force = true});
  CHECK(tuned.variant.number("FORM") == 0);
  REQUIRE(tuned.trials.size() == 2);
  CHECK(tuned.trials[1].rejection == "it computes something else: out[0] is 0, not 1");
  rig.expect(out, wanted);

  expect_error(ErrorCode::invalid_argument, {"changes no buffer"},
               [&] { search({.defines = {{"FORM", {"3"}}}}); });
  expect_error(ErrorCode::compile_failed, {"not written yet"},
               [&] { search({.defines = {{"FORM", {"4"}}}}); });
  expect_error(ErrorCode::invalid_argument, {"no block"}, [&] { search({.blocks = {}}); });
  expect_error(ErrorCode::invalid_argument, {"FORM has no value"},
               [&] { search({.defines = {{"FORM", {}}}}); });
  rig.expect(out, wanted);
}

DEVICE_TEST("tuning compares what variants write to an array, and leaves the array alone") {
  const Program program = rig.program("tuning.cu", {.defines = {{"FORM", "0"}}});
  const Array<int> out({64});
  out.mutable_host()[5] = -1;
  const Tuned tuned = tune(
      rig.queue, program, "number", {.defines = {{"FORM", {"3", "0"}}}, .force = true},
      [](const Variant&) { return Launch{1, 64}; }, out);
  REQUIRE(tuned.trials.size() == 2);
  CHECK(tuned.trials[1].rejection == "it computes something else: out[0] is 0, not 1");
  CHECK(out.host()[0] == 0);
  CHECK(out.host()[5] == -1);
}

}  // namespace
}  // namespace crosswarp::conformance
