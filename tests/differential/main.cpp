// The differential tester: devices must agree exactly on generated kernels.

#include <fmt/format.h>
#include <getopt.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <crosswarp/configure.hpp>
#include <fstream>
#include <sstream>

#include "tests/differential/generator.hpp"
#include "tests/differential/reducer.hpp"
#include "tests/differential/shared_value.hpp"
#include "tests/differential/trial.hpp"
#include "tests/own_cache.hpp"

namespace crosswarp::differential {
namespace {

constexpr std::string_view usage = R"(crosswarp-differential [OPTION]...
  --seed N         the first seed (1)
  --count N        how many kernels (20)
  --size N         the most statements in a kernel, those inside others included (35)
  --seconds S      begin no kernel after this long, even if fewer have run
  --devices A,B    the first is the judge; nvrtc is cuda with NVIDIA's compiler
                   (the CPU in all its forms, and CROSSWARP_TEST_DEVICES or else opencl)
  --jobs N         processes side by side (1)
  --batch N        kernels in one program (8)
  --timeout S      for one kernel on one device (60)
  --reduce S       spend up to this long shrinking each failing kernel (0)
  --out FOLDER     write each failing kernel there, not to standard output
  --show           print the kernels, and run nothing
  --replay FILE    run a kernel that was printed before
)";

using Clock = std::chrono::steady_clock;

struct Options {
  std::uint64_t seed = 1;
  std::uint64_t count = 20;
  unsigned size = 35;
  std::chrono::seconds duration = std::chrono::years(1);
  unsigned jobs = 1;
  unsigned batch = 8;
  unsigned reduce_seconds = 0;
  Panel panel;
  std::string folder;
  std::string replay;
  bool show = false;
};

struct Totals {
  std::atomic<std::uint64_t> taken;
  std::atomic<std::uint64_t> agreed;
  std::atomic<std::uint64_t> failed;
};

std::vector<std::string> split(const char* list) {
  std::istringstream text(list);
  std::vector<std::string> words;
  for (std::string word; std::getline(text, word, ',');) words.push_back(word);
  return words;
}

Options parse_options(int argc, char** argv) {
  constexpr option known[] = {{"seed", 1, nullptr, 's'},
                              {"count", 1, nullptr, 'c'},
                              {"size", 1, nullptr, 'z'},
                              {"seconds", 1, nullptr, 'e'},
                              {"devices", 1, nullptr, 'd'},
                              {"jobs", 1, nullptr, 'j'},
                              {"batch", 1, nullptr, 'b'},
                              {"timeout", 1, nullptr, 't'},
                              {"reduce", 1, nullptr, 'r'},
                              {"out", 1, nullptr, 'o'},
                              {"show", 0, nullptr, 'S'},
                              {"replay", 1, nullptr, 'R'},
                              {}};
  const auto number = [] {
    if (std::string_view(optarg).find_first_not_of("0123456789") != std::string_view::npos) {
      throw std::invalid_argument(fmt::format("expected a number, but got '{}'", optarg));
    }
    return std::strtoull(optarg, nullptr, 10);
  };
  Options options;
  for (int letter = 0; (letter = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
    switch (letter) {
      case 's': options.seed = number(); break;
      case 'c': options.count = number(); break;
      case 'z': options.size = number(); break;
      case 'e': options.duration = std::chrono::seconds(number()); break;
      case 'd': options.panel.devices = split(optarg); break;
      case 'j': options.jobs = number(); break;
      case 'b': options.batch = number(); break;
      case 't': options.panel.timeout_seconds = number(); break;
      case 'r': options.reduce_seconds = number(); break;
      case 'o': options.folder = optarg; break;
      case 'S': options.show = true; break;
      case 'R': options.replay = optarg; break;
      default: throw std::invalid_argument(std::string(usage));
    }
  }
  if (optind < argc || options.count == 0 || options.size == 0 || options.jobs == 0 ||
      options.batch == 0) {
    throw std::invalid_argument(std::string(usage));
  }
  return options;
}

/// A device that was asked for must be present. One of the defaults is skipped, with the reason.
std::vector<std::string> present_devices(std::vector<std::string> required) {
  std::vector<std::string> wanted = required;
  if (required.empty()) {
    const char* const listed = std::getenv("CROSSWARP_TEST_DEVICES");
    required = split(listed ? listed : "");
    std::erase_if(required, [](const std::string& name) { return name.starts_with("cpu"); });
    wanted = {"cpu/executor=thread", "cpu/isa=sse4", "cpu/isa=avx2", "cpu/isa=avx512"};
    wanted.insert(wanted.end(), required.begin(), required.end());
    if (!listed) wanted.emplace_back("opencl");
  }
  std::erase_if(wanted, [&](const std::string& name) {
    const auto reason = absence_of(name);
    if (reason && std::ranges::count(required, name)) throw std::runtime_error(*reason);
    if (reason) fmt::print("skipped {}: {}\n", name, *reason);
    return reason.has_value();
  });
  if (wanted.size() < 2) throw std::runtime_error("a comparison takes two devices");
  return wanted;
}

TestKernel shrink(const KernelTree& tree, const Failure& failure, const Options& options) {
  Panel panel = options.panel;
  panel.devices = {options.panel.devices[failure.device]};
  if (failure.kind == Failure::Kind::mismatch) {
    panel.devices.insert(panel.devices.begin(), options.panel.devices.front());
  }
  const auto deadline = Clock::now() + std::chrono::seconds(options.reduce_seconds);
  return print(reduce(tree, [&](const TestKernel& kernel) {
    if (Clock::now() >= deadline) return false;
    const auto again = first_failure({&kernel, 1}, panel);
    return again && again->kind == failure.kind;
  }));
}

void report(std::uint64_t seed, const Failure& failure, const Options& options) {
  const std::string summary = fmt::format("seed {} fails on {}: {}", seed,
                                          options.panel.devices[failure.device], failure.message);
  fmt::print("{}\n", summary);
  std::fflush(stdout);
  const KernelTree tree = generate(seed, options.size);
  const TestKernel kernel = options.reduce_seconds ? shrink(tree, failure, options) : print(tree);
  const std::string path = fmt::format("{}/{}.cu", options.folder, kernel.name);
  if (options.folder.empty() || !(std::ofstream(path) << kernel.source << std::flush)) {
    fmt::print("{}", kernel.source);
  }
}

void test_seeds(std::uint64_t first, std::uint64_t end, const Options& options, Totals& totals) {
  std::vector<TestKernel> kernels;
  for (std::uint64_t seed = first; seed < end; ++seed)
    kernels.push_back(print(generate(seed, options.size)));
  const auto failure = first_failure(kernels, options.panel);
  if (!failure) {
    totals.agreed += kernels.size();
  } else if (failure->kind == Failure::Kind::unparsed && kernels.size() > 1) {
    for (std::uint64_t seed = first; seed < end; ++seed)
      test_seeds(seed, seed + 1, options, totals);
  } else {
    const std::uint64_t seed = first + failure->kernel;
    totals.agreed += failure->kernel;
    ++totals.failed;
    report(seed, *failure, options);
    if (seed + 1 < end) test_seeds(seed + 1, end, options, totals);
  }
}

int test_all(const Options& options) {
  const Clock::time_point start = Clock::now();
  const SharedValue<Totals> totals;
  std::fflush(nullptr);
  for (unsigned job = 0; job < options.jobs; ++job) {
    if (fork() != 0) continue;
    while (Clock::now() - start < options.duration) {
      const std::uint64_t at = totals->taken.fetch_add(options.batch);
      if (at >= options.count) break;
      const std::uint64_t end = std::min(at + options.batch, options.count);
      test_seeds(options.seed + at, options.seed + end, options, *totals);
    }
    std::fflush(nullptr);
    _exit(0);
  }
  while (wait(nullptr) > 0) continue;

  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  const std::uint64_t count = std::min(totals->taken.load(), options.count);
  fmt::print("{} of {} kernels agree on {}; {} fail ({:.0f} s, {:.2f} s a kernel in each job)\n",
             totals->agreed.load(), count, fmt::join(options.panel.devices, ", "),
             totals->failed.load(), seconds, seconds * options.jobs / double(count));
  return count > 0 && totals->agreed == count ? 0 : 1;
}

int replay(const Options& options) {
  std::ostringstream source;
  if (!(source << std::ifstream(options.replay).rdbuf())) {
    throw std::runtime_error("cannot read " + options.replay);
  }
  const TestKernel kernel = read_printed(source.str());
  const auto failure = first_failure({&kernel, 1}, options.panel);
  if (failure)
    fmt::print("fails on {}: {}\n", options.panel.devices[failure->device], failure->message);
  if (!failure) fmt::print("{} agree\n", fmt::join(options.panel.devices, ", "));
  return failure ? 1 : 0;
}

int run(Options options) {
  if (options.show) {
    for (std::uint64_t i = 0; i < options.count; ++i) {
      fmt::print("{}", print(generate(options.seed + i, options.size)).source);
    }
    return 0;
  }
  // No kernel is built twice, so caches would only fill the disk.
  tests::use_own_cache();
  configure({.cache_dir = ""});
  setenv("POCL_KERNEL_CACHE", "0", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  if (!options.folder.empty()) mkdir(options.folder.c_str(), ACCESSPERMS);
  options.panel.devices = present_devices(options.panel.devices);
  return options.replay.empty() ? test_all(options) : replay(options);
}

}  // namespace
}  // namespace crosswarp::differential

int main(int argc, char** argv) {
  try {
    return crosswarp::differential::run(crosswarp::differential::parse_options(argc, argv));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
