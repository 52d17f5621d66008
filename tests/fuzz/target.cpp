// The list of targets, and what they share.
#include "tests/fuzz/target.hpp"

#include <fmt/core.h>

#include <crosswarp/configure.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace crosswarp::fuzz {

std::span<const Target* const> targets() {
  static constexpr std::array all{&bundle_target, &cache_target, &device_spec_target, &npy_target,
                                  &tuning_target};
  return all;
}

void require(bool holds, std::string_view property, std::source_location place) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: it is not true that {}\n", place.file_name(), place.line(), property);
  std::abort();
}

const tests::TemporaryFolder& cache_folder() {
  static const struct Configured : tests::TemporaryFolder {
    Configured() { configure({.cache_dir = path()}); }
  } folder;
  return folder;
}

}  // namespace crosswarp::fuzz
