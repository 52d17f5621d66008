// The conformance suite's entry point.
//
//   crosswarp-conformance [PART]... [doctest's options]    runs those parts, or all
//   crosswarp-conformance --list-parts                     a part is a file PART_test.cpp
//
// CROSSWARP_TEST_DEVICES lists the devices, all of which must be present. CROSSWARP_TEST_SMALL=1
// asks for small sizes.

#define DOCTEST_CONFIG_IMPLEMENT
#include <fmt/core.h>

#include <algorithm>

#include "tests/conformance/harness.hpp"
#include "tests/conformance/skips.hpp"
#include "tests/own_cache.hpp"

namespace crosswarp::conformance {
namespace {

constexpr std::string_view parts[] = {CROSSWARP_CONFORMANCE_PARTS};

int run(int argc, char** argv) {
  doctest::Context context(argc, argv);
  for (const std::string_view word : std::span(argv + 1, argv + argc)) {
    if (word == "--list-parts") {
      for (const std::string_view part : parts) fmt::print("{}\n", part);
      return 0;
    }
    if (word.starts_with('-')) continue;
    if (std::ranges::find(parts, word) == std::end(parts)) {
      throw std::runtime_error(fmt::format("there is no part {}; try --list-parts", word));
    }
    context.addFilter("source-file", fmt::format("*/{}_test.cpp", word).c_str());
  }

  tests::use_own_cache();
  for (const Device& device : tested_devices()) {
    fmt::print("[conformance] device {} ({})\n", device.id(), device.name());
  }
  const int status = context.run();
  for (const Skip& skip : skips()) {
    fmt::print("[conformance] skipped on {}, which lacks {}: {}\n", skip.device, skip.capability,
               skip.test);
  }
  fmt::print("[conformance] skips: {}\n", skips().size());
  return status;
}

}  // namespace
}  // namespace crosswarp::conformance

int main(int argc, char** argv) {
  try {
    return crosswarp::conformance::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "[conformance] {}\n", error.what());
    return 1;
  }
}
