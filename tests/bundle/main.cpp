// Runs the bundles' tests on one device, or skips them if it is missing.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>

#include "tests/bundle/setting.hpp"
#include "tests/own_cache.hpp"

namespace crosswarp::tests {
namespace {

std::string_view device_spec = "cpu";
std::string_view bundle_path;

}  // namespace

Device tested_device() { return Device::select(device_spec); }
std::string given_bundle() { return std::string(bundle_path); }

}  // namespace crosswarp::tests

int main(int count, char** arguments) {
  using namespace crosswarp;
  tests::use_own_cache();
  for (const std::string_view argument : std::span(arguments, count)) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--device=")) tests::device_spec = value;
    if (argument.starts_with("--bundle=")) tests::bundle_path = value;
  }
  try {
    tests::tested_device();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::device_not_found) throw;
    std::printf("skipped: %s\n", error.what());
    return 77;
  }
  return doctest::Context(count, arguments).run();
}
