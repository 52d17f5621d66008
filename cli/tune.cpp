// `crosswarp tune`: finds the fastest forms of the library's kernels, and stores them.

#include <fmt/core.h>
#include <unistd.h>

#include <crosswarp/tune.hpp>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/device_choice.hpp"
#include "cli/json_output.hpp"
#include "cli/report.hpp"

namespace crosswarp::cli {
namespace {

/// On standard error: one line that is redrawn on a terminal, and a line for each tenth elsewhere.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (on_terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(double done, std::string_view next) {
    constexpr std::size_t width = 24;
    const int tenth = static_cast<int>(10 * done);
    if (!on_terminal_ && std::exchange(shown_tenth_, tenth) == tenth) return;
    const std::string filled(static_cast<std::size_t>(done * width), '#');
    const std::string bar =
        fmt::format("[{:.<{}}] {:3.0f}% {:.47}", filled, width, 100 * done, next);
    std::fputs((on_terminal_ ? "\r" + bar + "\033[K" : bar + "\n").c_str(), stderr);
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  int shown_tenth_ = -1;
};

void print(const TunedProblem& tuned) {
  const auto winner = std::ranges::find(tuned.trials, tuned.winner, &TuneTrial::name);
  if (winner == tuned.trials.end()) {
    fmt::print("  {:<16} not changed\n", tuned.problem);
  } else {
    const double usual = tuned.trials.front().milliseconds;
    std::string gain = winner == tuned.trials.begin() ? "the default" : "in place of the default";
    if (usual > winner->milliseconds) {
      gain = fmt::format("{:.2f} x the default", usual / winner->milliseconds);
    }
    fmt::print("  {:<16} {:9.3f} ms  {} ({}; best of {})\n", tuned.problem, winner->milliseconds,
               tuned.winner, gain, tuned.trials.size());
  }
  for (const TuneTrial& trial : tuned.trials) {
    if (!trial.rejection.empty()) fmt::print("    left out {}: {}\n", trial.name, trial.rejection);
  }
}

Json describe(const TunedProblem& tuned) {
  Json trials = Json::array();
  for (const TuneTrial& trial : tuned.trials) {
    trials.push_back(trial.rejection.empty()
                         ? Json{{"name", trial.name}, {"median_ms", trial.milliseconds}}
                         : Json{{"name", trial.name}, {"rejection", trial.rejection}});
  }
  return {{"problem", tuned.problem}, {"winner", tuned.winner}, {"trials", trials}};
}

Json tune_on(const Device& device, const TuneCommand& command, double seconds) {
  if (!command.json) fmt::print("{}  {}\n", device.id(), device.name());
  std::fflush(stdout);
  if (command.reset) {
    forget_tuning(device);
    if (!command.json) fmt::print("  the defaults are back\n");
    return {{"device", device.id()}, {"problems", Json::array()}};
  }

  const LibraryTuning tuning = [&] {
    ProgressBar bar;
    const auto show = [&](double done, std::string_view next) { bar.show(done, next); };
    return tune_library(device, {command.problems, seconds, show});
  }();
  device.trim_memory();
  Json problems = Json::array();
  bool has_winner = false;
  for (const TunedProblem& tuned : tuning.problems) {
    if (!command.json) print(tuned);
    problems.push_back(describe(tuned));
    has_winner = has_winner || !tuned.winner.empty();
  }
  if (has_winner && tuning.file.empty()) {
    throw Error(
        ErrorCode::file_error,
        "the winners cannot be stored: set CROSSWARP_CACHE_DIR to a folder that can be written");
  }
  if (has_winner && !command.json) fmt::print("  stored in {}\n", tuning.file);
  return {{"device", device.id()}, {"problems", problems}, {"file", tuning.file}};
}

}  // namespace

int execute(const TuneCommand& command) {
  if (command.seconds == 0) throw UsageError("--seconds takes a whole number from 1 up");
  if (command.reset && !command.problems.empty()) {
    throw UsageError("--reset forgets all of a device's winners, and takes no PROBLEM");
  }
  const double seconds = double(command.seconds) / double(choose_devices(command.device).size());
  return report_on_devices(command.device, command.json, "tuning",
                           [&](const Device& device) { return tune_on(device, command, seconds); });
}

}  // namespace crosswarp::cli
