// Runs a transpose with a given tuning.
#pragma once

#include <crosswarp/transpose.hpp>

#include "kernels/transpose/tuning.hpp"

namespace crosswarp::kernels {

/// What `detail::transpose` does, once it has found the device's row of `transpose_tunings`.
void transpose(const Queue& queue, const TransposeTuning& tuning, const detail::AnyMatrix& in,
               const detail::AnyMatrix& out);

}  // namespace crosswarp::kernels
