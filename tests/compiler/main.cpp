// The entry point of the compiler's tests. They need no device.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>

#include "tests/compiler/tools.hpp"

int main(int count, char** arguments) {
  const int status = doctest::Context(count, arguments).run();
  for (const std::string& tool : crosswarp::tests::missing_tools()) {
    std::printf("[compiler] skipped a check, because %s is not installed\n", tool.c_str());
  }
  std::printf("[compiler] skips: %zu\n", crosswarp::tests::missing_tools().size());
  return status;
}
