// The samples, run from another folder on each device.

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

/// Those of CROSSWARP_TEST_DEVICES, or else the CPU.
std::vector<std::string> device_specs() {
  const char* const list = std::getenv("CROSSWARP_TEST_DEVICES");
  std::istringstream text(list && *list ? list : "cpu");
  std::vector<std::string> specs;
  for (std::string spec; std::getline(text, spec, ',');) specs.push_back(spec);
  return specs;
}

std::string output_of(const std::string& command) {
  const Outcome outcome = Workspace().shell(command);
  INFO(command, "\n", outcome.output, outcome.errors);
  CHECK(outcome.status == 0);
  return outcome.output;
}

TEST_SUITE_BEGIN("samples");

TEST_CASE("each sample finds its result right") {
  for (const std::string& spec : device_specs()) {
    check_mentions(output_of("matrix_add " + spec), "400 of 400");
    check_mentions(output_of("tiled_product " + spec), "is right");
    check_mentions(output_of("reduction " + spec), "7485.4");
    const std::string ids = output_of("print_ids " + spec);
    CHECK(std::ranges::count(ids, '\n') == 512 + 1);
    check_mentions(ids, "block 3, thread 127: id 511\n");
  }
  check_mentions(output_of("every_device"), "The boards are the same.");
}

TEST_CASE("the samples on gemm find each type as precise as it should be") {
  for (const std::string& spec : device_specs()) {
    const std::string table = output_of("mixed_precision " + spec);
    for (const char* words : {"\nf32 ", "\nf16 to f32 ", "\ni8 to i32 ", "Each error is within"}) {
      check_mentions(table, words);
    }
    const std::string layers = output_of("convolution " + spec);
    check_mentions(layers, "the layer of float took");
    check_mentions(layers, "the layer of half took");
    CHECK(layers.find("wrong") == std::string::npos);
  }
}

TEST_CASE("the array sample copies three times, or never where the device works in host memory") {
  for (const std::string& spec : device_specs()) {
    const std::string steps = output_of("array " + spec);
    check_mentions(steps, "The sums are right.");
    check_mentions(steps, spec.starts_with("cpu") ? "so far: 0\n  sum of squares: "
                                                  : "so far: 3\n  sum of squares: ");
  }
}

TEST_CASE("the graph in a pipeline maps each batch onto its line") {
  for (const std::string& spec : device_specs()) {
    const std::string output = output_of("graph_pipeline " + spec);
    check_mentions(output,
                   "0.20 gives 0.170\n0.50 gives 0.620\n0.60 gives 0.770\n0.85 gives 1.145\n"
                   "0.90 gives 1.220\n");
    check_mentions(output, "1000 batches came back in order, with 0 wrong values");
  }
}

TEST_CASE("a sample names a device that is missing") {
  const Outcome outcome = Workspace().shell("matrix_add abacus");
  CHECK(outcome.status == 1);
  check_mentions(outcome.errors, "abacus");
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::cli
