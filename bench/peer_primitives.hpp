// Other people's primitives, run on Crosswarp's own queues and buffers.
#pragma once

#include "cli/workloads/primitives.hpp"

namespace crosswarp::bench {

using Sum = cli::ArrayCall<float>;

/// Each of these throws std::runtime_error, saying why, if its library is missing.
Sum cub_sum(const Queue& queue);
cli::ArrayCall<std::int32_t> cub_scan(const Queue& queue);
cli::ArrayCall<std::int32_t> cub_sort(const Queue& queue);
Sum clblast_sum(const Queue& queue);
/// A loop in the machine's widest vectors, on as many threads as the device has workers.
Sum loop_sum(const Queue& queue);

}  // namespace crosswarp::bench
