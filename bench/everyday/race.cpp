// Runs one everyday kernel on several implementations in turn, and checks and times each.
#include "bench/everyday/race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "embedded/everyday_sources.hpp"

namespace crosswarp::bench::everyday {
namespace {

/// Contestants alternate, so that a drifting clock or a noisy neighbour hits them alike.
constexpr int rounds = 3;
constexpr double round_milliseconds = 15;
constexpr std::size_t checked_elements = 1024;

double element(Scalar scalar, const std::byte* bytes) {
  const auto as = [&]<typename T>(T value) -> double {
    std::memcpy(&value, bytes, sizeof value);
    return value;
  };
  return scalar == Scalar::f32 ? as(0.0F) : scalar == Scalar::i32 ? as(0) : as(std::uint8_t{});
}

/// The first and last elements of an output, and a scattering of the others.
class Sample {
 public:
  explicit Sample(const Output& output) : output_(output) {
    for (std::size_t i = 0; i < checked_elements; ++i) {
      const std::size_t index = i == 1 ? output.count - 1 : i * 2654435761U % output.count;
      expected_.emplace_back(index, output.expected(index));
    }
  }

  bool matches(const std::vector<std::byte>& bytes) const {
    const auto wrong = std::ranges::count_if(expected_, [&](const auto& entry) {
      const auto [index, wanted] = entry;
      const double got = element(output_.scalar, &bytes[index * size_of(output_.scalar)]);
      return !(std::abs(got - wanted) <= output_.tolerance * std::max(1.0, std::abs(wanted)));
    });
    return static_cast<double>(wrong) <= output_.outliers * checked_elements;
  }

 private:
  const Output& output_;
  std::vector<std::pair<std::size_t, double>> expected_;
};

std::vector<Operand> upload_operands(const Queue& queue, const Workload& workload) {
  std::vector<Operand> operands;
  for (const auto& operand : workload.operands) {
    if (const auto* input = std::get_if<Input>(&operand)) {
      operands.emplace_back(queue.upload(input->bytes));
    } else if (const auto* integer = std::get_if<int>(&operand)) {
      operands.emplace_back(*integer);
    } else {
      operands.emplace_back(std::get<float>(operand));
    }
  }
  const Buffer<std::byte> out(queue.device(),
                              workload.output.count * size_of(workload.output.scalar));
  queue.fill(out, {});
  operands.emplace_back(out);
  return operands;
}

/// A GPU is timed by events, behind a launch that keeps it from waiting for the host.
double time_once(const Queue& queue, const std::function<void()>& launch) {
  if (queue.device().info().kind == DeviceKind::gpu) {
    launch();
    const Event start = queue.record();
    launch();
    const Event end = queue.record();
    queue.finish();
    return end.milliseconds_since(start);
  }
  const auto start = std::chrono::steady_clock::now();
  launch();
  queue.finish();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace

Contestant through_crosswarp(const Device& device, Dialect dialect) {
  const char* name = dialect == Dialect::opencl ? "kernels.cl" : "kernels.cu";
  const Program program =
      Program::from_source(device, embedded::everyday_sources().at(name), {.name = name});
  const Queue queue(device);
  const auto bind = [=](std::string_view kernel, const Workload& workload,
                        std::span<const Operand> operands) {
    std::vector<Argument> arguments;
    for (const Operand& operand : operands) {
      const auto* buffer = std::get_if<Buffer<std::byte>>(&operand);
      arguments.push_back(buffer                 ? Argument::buffer(*buffer)
                          : operand.index() == 0 ? Argument(std::get<int>(operand))
                                                 : Argument(std::get<float>(operand)));
    }
    return [=, kernel = program.kernel(kernel), shape = Launch{workload.grid, workload.block}] {
      queue.launch_list(kernel, shape, arguments);
    };
  };
  return {queue, bind};
}

std::vector<std::optional<double>> race(const Recipe& recipe,
                                        std::span<const Contestant> contestants) {
  const bool on_gpu = contestants.front().queue.device().info().kind == DeviceKind::gpu;
  const Workload workload = recipe.make(on_gpu ? 4 : 1);
  const Sample sample(workload.output);

  struct Entry {
    std::vector<Operand> operands;
    std::function<void()> launch;
    std::vector<double> times;
  };
  std::vector<Entry> entries(contestants.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Queue& queue = contestants[i].queue;
    Entry& entry = entries[i];
    entry.operands = upload_operands(queue, workload);
    entry.launch = contestants[i].bind(recipe.kernel, workload, entry.operands);
    entry.launch();
    const auto& out = std::get<Buffer<std::byte>>(entry.operands.back());
    if (!sample.matches(queue.download(out))) entry.launch = nullptr;
  }

  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      for (double spent = 0; entries[i].launch && spent < round_milliseconds / (on_gpu ? 5 : 1);) {
        spent += entries[i].times.emplace_back(time_once(contestants[i].queue, entries[i].launch));
      }
    }
  }

  std::vector<std::optional<double>> medians;
  for (Entry& entry : entries) {
    std::ranges::sort(entry.times);
    medians.push_back(entry.launch ? std::optional(entry.times[entry.times.size() / 2])
                                   : std::nullopt);
  }
  return medians;
}

}  // namespace crosswarp::bench::everyday
