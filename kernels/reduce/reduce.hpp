// Runs a reduction with a given tuning.
#pragma once

#include <crosswarp/reduce.hpp>

#include "kernels/reduce/tuning.hpp"

namespace crosswarp::kernels {

/// What `detail::reduce` does, once it has found the device's row of `reduce_tunings`.
void reduce(const Queue& queue, const ReduceTuning& tuning, detail::Reduction reduction,
            Scalar scalar, const Buffer<const std::byte>& x, const Buffer<const std::byte>& y,
            const Buffer<std::byte>& out);

}  // namespace crosswarp::kernels
