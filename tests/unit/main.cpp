// The entry point of the unit tests.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "tests/own_cache.hpp"

int main(int count, char** arguments) {
  crosswarp::tests::use_own_cache();
  return doctest::Context(count, arguments).run();
}
