// The stress test: threads do mixed operations on shared handles, across devices. Results must
// match a model, and memory must stay flat from round to round.
#include <fmt/core.h>
#include <getopt.h>

#include <charconv>
#include <chrono>
#include <cstdio>
#include <future>
#include <sstream>

#include "tests/own_cache.hpp"
#include "tests/stress/footprint.hpp"
#include "tests/stress/worker.hpp"

namespace crosswarp::stress {
namespace {

constexpr std::string_view usage = R"(crosswarp-stress [OPTION]...
  --operations N   by all threads together (1000000)
  --threads N      (8)
  --devices A,B    (CROSSWARP_TEST_DEVICES, or else all that are present)
  --seed N         (1))";

constexpr unsigned rounds = 10;
constexpr unsigned warm_up_rounds = 2;
/// Queues keep storage for their longest backlog so far, and threads their allocator's arenas. A
/// leak of two bytes an operation takes the heap past this in a million.
constexpr std::int64_t heap_allowance = 1 << 20;
constexpr std::int64_t resident_allowance = 16 << 20;

struct Options {
  std::uint64_t operations = 1'000'000;
  std::uint64_t threads = 8;
  std::uint64_t seed = 1;
  std::vector<std::string> devices;
};

std::uint64_t positive_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && number > 0) return number;
  throw std::invalid_argument(fmt::format("'{}' is not a positive number", text));
}

Options parse_options(int count, char** arguments) {
  constexpr option known[] = {{"operations", required_argument, nullptr, 'o'},
                              {"threads", required_argument, nullptr, 't'},
                              {"devices", required_argument, nullptr, 'd'},
                              {"seed", required_argument, nullptr, 's'},
                              {}};
  Options options;
  const char* specs = std::getenv("CROSSWARP_TEST_DEVICES");
  for (int letter = 0; (letter = getopt_long(count, arguments, "", known, nullptr)) != -1;) {
    switch (letter) {
      case 'o': options.operations = positive_number(optarg); break;
      case 't': options.threads = positive_number(optarg); break;
      case 's': options.seed = positive_number(optarg); break;
      case 'd': specs = optarg; break;
      default: throw std::invalid_argument(std::string(usage));
    }
  }
  if (optind != count) throw std::invalid_argument(std::string(usage));
  std::istringstream list(specs != nullptr ? specs : "");
  for (std::string spec; std::getline(list, spec, ',');) options.devices.push_back(spec);
  if (options.devices.empty()) {
    for (const Device& device : devices()) options.devices.push_back(device.id());
  }
  return options;
}

/// The size of one of `parts` shares of `total`, which add up exactly.
std::uint64_t share_of(std::uint64_t total, std::uint64_t parts, std::uint64_t index) {
  return total / parts + (index < total % parts ? 1 : 0);
}

void run_round(std::vector<Worker>& workers, std::uint64_t operations) {
  std::vector<std::future<void>> threads;
  for (std::size_t index = 0; index < workers.size(); ++index) {
    threads.push_back(std::async(std::launch::async, [&, index] {
      for (auto left = share_of(operations, workers.size(), index); left > 0; --left) {
        workers[index].step();
      }
      workers[index].finish();
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

void require_flat(std::string_view what, std::int64_t before, std::int64_t now,
                  std::int64_t allowance) {
  if (now - before <= allowance) return;
  throw std::runtime_error(
      fmt::format("{} grew from {} to {} bytes after the warm-up", what, before, now));
}

void run(const Options& options) {
  Commons commons(options.devices);
  std::vector<Device> devices;
  for (const Site& site : commons.sites) {
    devices.push_back(site.device);
    fmt::print("device {} ({})\n", site.device.id(), site.device.name());
  }
  std::vector<Worker> workers;
  while (workers.size() < options.threads) {
    workers.emplace_back(commons, options.seed * options.threads + workers.size());
  }

  const auto start = std::chrono::steady_clock::now();
  Footprint warm;
  Footprint last;
  fmt::print("round  seconds  buffers KiB  heap KiB  resident KiB\n");
  for (unsigned round = 1; round <= rounds; ++round) {
    run_round(workers, share_of(options.operations, rounds, round - 1));
    if (round == 1) commons.load_kernels();
    commons.check_and_clear();
    last = measure_footprint(devices);
    if (round <= warm_up_rounds) warm = last;
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    fmt::print("{:5} {:8.1f} {:12} {:9} {:>13}\n", round, time.count(), last.buffers >> 10,
               last.heap >> 10, last.resident ? std::to_string(*last.resident >> 10) : "-");
    std::fflush(stdout);
    require_flat("the memory in buffers", warm.buffers, last.buffers, 0);
  }
  require_flat("the heap", warm.heap, last.heap, heap_allowance);
  if (last.resident) {
    require_flat("the resident set", *warm.resident, *last.resident, resident_allowance);
  }
  fmt::print("{} operations on {} threads gave the right results, and memory stayed flat\n",
             options.operations, options.threads);
}

}  // namespace
}  // namespace crosswarp::stress

int main(int count, char** arguments) {
  crosswarp::tests::use_own_cache();
  try {
    crosswarp::stress::run(crosswarp::stress::parse_options(count, arguments));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
