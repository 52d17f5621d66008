// The bundles that a process has embedded or added.
#pragma once

#include <crosswarp/bundle.hpp>

#include <optional>
#include <vector>

#include "core/bundle/contents.hpp"

namespace crosswarp::core::bundle {

/// They live as long as the process. Throws if an embedded one cannot be opened.
std::vector<const BundleState*> added_bundles();

/// Whether the process has bundles and no crosswarp-cc. Takes no lock if it has no bundle.
bool relies_on_bundles();

/// Keeps a bundle's self-tests, for an OpenCL device that has yet to choose its flavour.
void keep_self_tests(const BundleState& bundle);
/// One of those, of the target's own flavour.
std::optional<protocol::KernelCode> bundled_self_test(const protocol::Target& target);

}  // namespace crosswarp::core::bundle
