// Runs one everyday kernel on several implementations in turn, and checks and times each.
#pragma once

#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>

#include <functional>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "bench/everyday/workloads.hpp"

namespace crosswarp::bench::everyday {

using Operand = std::variant<int, float, Buffer<std::byte>>;

/// One implementation of the kernels.
struct Contestant {
  Queue queue;
  /// Gives the function that queues one launch. The operands outlive it.
  std::function<std::function<void()>(std::string_view kernel, const Workload& workload,
                                      std::span<const Operand> operands)>
      bind;
};

/// The kernels through Crosswarp, which hands OpenCL C to an OpenCL driver as it is.
Contestant through_crosswarp(const Device& device, Dialect dialect);

/// kernels.cu as `nvcc -O3` builds it, launched by the driver alone. Throws if there is no nvcc.
Contestant through_nvcc(const Device& device);

/// Each contestant's median milliseconds, or nothing where its result was wrong.
std::vector<std::optional<double>> race(const Recipe& recipe,
                                        std::span<const Contestant> contestants);

}  // namespace crosswarp::bench::everyday
