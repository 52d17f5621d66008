// Programs whose code comes from a bundle.
#pragma once

#include <crosswarp/program.hpp>

#include "core/bundle/contents.hpp"

namespace crosswarp::core::bundle {

/// The program of a part that serves the device. `source` is what a missing instance is made from.
Program load_program(const Device& device, const BundleState& bundle, const Part& part,
                     protocol::ParseRequest source = {});

}  // namespace crosswarp::core::bundle
