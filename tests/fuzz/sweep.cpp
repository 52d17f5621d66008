// The fuzz targets without libFuzzer, for the test suite: each seed whole, cut short at every byte,
// and with every byte changed.
#include <fmt/core.h>

#include "tests/fuzz/target.hpp"

int main() {
  for (const crosswarp::fuzz::Target* target : crosswarp::fuzz::targets()) {
    std::size_t inputs = 0;
    for (const std::string& seed : target->seeds()) {
      target->feed(seed);
      for (std::size_t place = 0; place < seed.size(); ++place) {
        target->feed(seed.substr(0, place));
        std::string changed = seed;
        changed[place] = static_cast<char>(changed[place] ^ 1 << place % 8);
        target->feed(changed);
      }
      inputs += 1 + 2 * seed.size();
    }
    fmt::print("{}: {} inputs\n", target->name, inputs);
  }
}
