// The project's own kernels, for tests that put each through a target.
#pragma once

#include <string>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace crosswarp::tests {

struct NamedBuild {
  std::string name;  ///< "indexing.cu: transpose"
  protocol::BuildRequest request;
};

/// Every kernel of the conformance suite that is not meant to be refused, at each of its blocks.
/// OpenCL C is left out for the OpenCL target, which passes it through.
std::vector<NamedBuild> conformance_builds(const protocol::Target& target);

/// Every kernel of the library that a GPU runs, as it is tuned there. Throws if one is left out.
std::vector<NamedBuild> library_builds(const protocol::Target& target);

}  // namespace crosswarp::tests
