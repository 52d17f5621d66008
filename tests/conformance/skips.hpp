// The tests that a device could not run, which the end of the run lists.
#pragma once

#include <string>
#include <vector>

namespace crosswarp::conformance {

struct Skip {
  std::string test;
  std::string device;
  std::string capability;
};

inline std::vector<Skip>& skips() {
  static std::vector<Skip> all;
  return all;
}

}  // namespace crosswarp::conformance
