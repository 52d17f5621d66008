// Runs one suite of the backends' tests, or skips it if its device is missing.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>

#include "tests/backends/tested_device.hpp"
#include "tests/own_cache.hpp"

namespace crosswarp::tests {
namespace {

std::string_view device_spec;

}  // namespace

Device tested_device() { return Device::select(device_spec); }

void skip_suite(const std::string& reason) {
  std::printf("skipped: %s\n", reason.c_str());
  std::exit(77);
}

void expect_error(ErrorCode code, std::string_view words, const std::function<void()>& action) {
  try {
    action();
    FAIL_CHECK("nothing was thrown, but an error should have said: " << std::string(words));
  } catch (const Error& error) {
    const std::string message = error.what();
    INFO(message);
    CHECK(error.code() == code);
    CHECK(message.find(words) != std::string::npos);
  }
}

}  // namespace crosswarp::tests

int main(int count, char** arguments) {
  using namespace crosswarp;
  tests::use_own_cache();
  constexpr std::string_view option = "--device=";
  for (const std::string_view argument : std::span(arguments, count)) {
    if (argument.starts_with(option)) tests::device_spec = argument.substr(option.size());
  }
  try {
    if (!tests::device_spec.empty()) tests::tested_device();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::device_not_found) throw;
    tests::skip_suite(error.what());
  }
  return doctest::Context(count, arguments).run();
}
