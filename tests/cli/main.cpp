// The entry point of the tests of the command and the samples.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "tests/own_cache.hpp"

int main(int argc, char** argv) {
  crosswarp::tests::use_own_cache();
  setenv("CROSSWARP_DEVICE", "cpu", 1);
  return doctest::Context(argc, argv).run();
}
