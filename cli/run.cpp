// `crosswarp run`: launches one kernel of a file, on one device or on all, and times it.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "cli/agreement.hpp"
#include "cli/bound_arguments.hpp"
#include "cli/commands.hpp"
#include "cli/data.hpp"
#include "cli/device_choice.hpp"
#include "cli/json_output.hpp"
#include "cli/numbers.hpp"
#include "cli/report.hpp"

namespace crosswarp::cli {
namespace {

struct Run {
  double compile_ms = 0;
  double median_ms = 0;
  std::vector<Result> results;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Run run_on(const Device& device, const RunCommand& command) {
  using Clock = std::chrono::steady_clock;
  const Queue queue(device);
  const Clock::time_point start = Clock::now();
  const Program program = Program::from_file(device, command.source.path, command.source.options);
  print_warnings(program.warnings());
  const Kernel kernel = program.kernel(command.kernel);
  const Clock::duration parsing = Clock::now() - start;

  // A wrong argument is found before the slow part of compiling.
  const BoundArguments arguments(command, program, kernel, queue);
  const Clock::time_point bound = Clock::now();
  kernel.prepare(command.block);
  Run run{std::chrono::duration<double, std::milli>(parsing + (Clock::now() - bound)).count()};
  print_warnings(kernel.remarks());

  const CrashReport crash(fmt::format("{}: the process crashed while {} ran, most likely on an "
                                      "access out of bounds; --device check says where",
                                      device.id(), kernel.name()),
                          command.json);
  const auto launch = [&] {
    const Event before = queue.record();
    queue.launch_list(kernel, {command.grid, command.block, command.shared_bytes},
                      arguments.list());
    return queue.record().milliseconds_since(before);
  };
  const double first_ms = launch();
  run.results = arguments.download();
  std::vector<double> times;
  while (times.size() < command.repeat) times.push_back(launch());
  run.median_ms = times.empty() ? first_ms : median(times);
  return run;
}

void check_saves(const RunCommand& command) {
  std::set<std::string> paths;
  for (const auto& [name, path] : command.saves) {
    if (!paths.insert(path).second) throw UsageError("--save names " + path + " twice");
    check_replaceable(path);
  }
}

void save(const std::vector<Result>& results, const RunCommand& command) {
  for (const Result& result : results) {
    if (const auto path = command.saves.find(result.name); path != command.saves.end()) {
      replace_file(path->second, {npy_header(result.array), result.array.bytes});
    }
  }
}

/// Both ends of an array: "y = [1, 3, 5, 7, ..., 1997, 1999] (1000 float32)".
std::string preview(const Result& result) {
  constexpr std::size_t head = 6;
  constexpr std::size_t tail = 2;
  const std::size_t size = size_of(result.scalar);
  const std::size_t count = result.array.bytes.size() / size;
  std::vector<std::string> numbers;
  for (std::size_t i = 0; i < count; ++i) {
    if (i == head && count > head + tail) {
      numbers.emplace_back("...");
      i = count - tail;
    }
    numbers.push_back(format_number(result.scalar, &result.array.bytes[i * size]));
  }
  return fmt::format("{} = [{}] ({} {})", result.name, fmt::join(numbers, ", "), count,
                     result.scalar == Scalar::none ? "bytes" : name_of(result.scalar));
}

/// Runs on one device after another, and holds each to the first that succeeds.
class Comparison {
 public:
  explicit Comparison(const RunCommand& command) : command_(command) {}

  void add(const Device& device, Run run) {
    Json entry = {
        {"device", device.id()}, {"compile_ms", run.compile_ms}, {"median_ms", run.median_ms}};
    say(fmt::format("{} ({}): compiled in {:.0f} ms, ran in {:.3f} ms", device.id(), device.name(),
                    run.compile_ms, run.median_ms));
    if (successes_++ == 0) {
      for (const Result& result : run.results) {
        if (!result.changed.empty()) say("  " + preview(result));
      }
      reference_ = std::move(run.results);
      reference_device_ = device.id();
    } else {
      const auto found = differences(run.results, reference_, command_.tolerance);
      for (const std::string& text : found)
        say("  differs from " + reference_device_ + ": " + text);
      if (!found.empty()) entry["differences"] = found;
      agree_ = agree_ && found.empty();
    }
    runs_.push_back(std::move(entry));
  }

  void add_failure(const Device& device, const std::exception& error) {
    print_failure(error, device.id());
    runs_.push_back({{"device", device.id()}, {"error", describe_failure(error)}});
    if (!report_.contains("error")) report_["error"] = describe_failure(error);
  }

  int conclude() {
    // Not sooner: the file may be one that the later devices read.
    save(reference_, command_);
    const bool complete = successes_ == runs_.size();
    if (command_.device == "all") {
      report_["agree"] = agree_ && complete;
      say(verdict());
    }
    report_["runs"] = runs_;
    if (command_.json) {
      std::puts("");  // The kernel may have printed half a line.
      print_json(report_);
    }
    return agree_ && complete ? exit_done : exit_failed;
  }

 private:
  std::string verdict() const {
    if (successes_ < runs_.size()) {
      return fmt::format("{} of {} devices failed.", runs_.size() - successes_, runs_.size());
    }
    if (!agree_) return "The devices disagree.";
    return successes_ == 1 ? "There is no second device to compare with."
                           : fmt::format("All {} devices agree.", successes_);
  }

  void say(const std::string& line) const {
    if (!command_.json) std::puts(line.c_str());
    std::fflush(stdout);  // An OpenCL driver prints past the stream's buffer.
  }

  const RunCommand& command_;
  Json report_ = {{"runs", nullptr}};
  Json runs_ = Json::array();
  std::vector<Result> reference_;
  std::string reference_device_;
  std::size_t successes_ = 0;
  bool agree_ = true;
};

}  // namespace

int execute(const RunCommand& command) {
  check_saves(command);
  Comparison comparison(command);
  for (const Device& device : choose_devices(command.device)) {
    try {
      comparison.add(device, run_on(device, command));
    } catch (const Error& error) {
      comparison.add_failure(device, error);
    }
  }
  return comparison.conclude();
}

}  // namespace crosswarp::cli
