// cw::tune_library: a contest for each of the library's problems, within a budget of time.
#include <crosswarp/tune.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

#include "core/contest.hpp"
#include "core/wording.hpp"
#include "kernels/tunable.hpp"

namespace crosswarp::kernels {
namespace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

std::vector<Tunable> choose_tunables(const Device& device, const std::vector<std::string>& starts) {
  std::vector<Tunable> all = library_tunables(device);
  std::vector<std::string> names;
  for (const Tunable& tunable : all) names.push_back(tunable.problem);
  for (const std::string& start : starts) {
    if (std::ranges::any_of(names, [&](const auto& name) { return name.starts_with(start); }))
      continue;
    throw Error(ErrorCode::not_found, fmt::format("{} has nothing to tune called '{}'; it has {}",
                                                  device.id(), start, core::spell_list(names)));
  }
  std::erase_if(all, [&](const Tunable& tunable) {
    const auto names_it = [&](const auto& start) { return tunable.problem.starts_with(start); };
    return !starts.empty() && std::ranges::none_of(starts, names_it);
  });
  return all;
}

void enter(core::Contest& contest, const std::string& name, core::Entrant entrant) {
  try {
    if (std::string difference = contest.check(entrant); !difference.empty()) {
      return contest.reject(name, std::move(difference));
    }
    contest.add(name, std::move(entrant));
  } catch (const Error& error) {
    if (!core::is_entrants_own(error)) throw;
    contest.reject(name, error.what());
  }
}

/// Gives the file's path.
std::string store(const Device& device, const TunedProblem& tuned) {
  const double best = std::ranges::find(tuned.trials, tuned.winner, &TuneTrial::name)->milliseconds;
  for (const TuneTrial& trial : tuned.trials) {
    // One that only seemed faster, by less than noise, must not displace the winner.
    const double share =
        trial.name == tuned.winner ? 1 : std::min(best / trial.milliseconds, 0.999);
    core::store_choice(device, tuned.problem + ": " + trial.name,
                       trial.rejection.empty() ? fmt::format("{:.3f}", share) : "");
  }
  return core::store_choice(device, tuned.problem, tuned.winner);
}

/// Gives false if the time ran out.
bool hold_contest(const Device& device, const Tunable& tunable, double seconds,
                  const TuneProgress& progress, TunedProblem& tuned) try {
  const Stopwatch watch;
  const Queue queue(device);
  const Trial trial = tunable.make_trial(queue);
  queue.fill(trial.output, std::byte{0xff});
  core::Contest contest(queue, {{"the result", trial.output, trial.scalar}}, std::nullopt);

  const std::size_t count = tunable.candidates.size();
  double longest = 0;
  bool is_complete = true;
  for (std::size_t place = 0; place < count; ++place) {
    const std::string& name = tunable.candidates[place];
    const double start = watch.seconds();
    // The final round takes about as long as a candidate does.
    if (start + 2 * longest > seconds) {
      contest.reject(name, "there was no time left for it");
      is_complete = false;
      continue;
    }
    progress(static_cast<double>(place) / static_cast<double>(count), name);
    enter(contest, name, {[&trial, place] { trial.run(place); }, {trial.output}});
    longest = std::max(longest, watch.seconds() - start);
  }
  const std::optional<std::size_t> winner = contest.decide();
  // Storing the default after a part of the contest would only rule out those that were not tried.
  const bool stands = winner && (is_complete || *winner != 0);
  tuned = {tunable.problem, stands ? tunable.candidates[*winner] : "", contest.trials()};
  return is_complete;
} catch (const Error& error) {
  // As when one problem's data does not fit the device.
  if (!core::is_entrants_own(error)) throw;
  tuned = {tunable.problem, "", {{"all", 0, error.what()}}};
  return true;
}

}  // namespace
}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

LibraryTuning tune_library(const Device& device, const LibraryTuneOptions& options) {
  if (!(options.seconds > 0)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("tune_library: seconds must be above 0, but got {}", options.seconds));
  }
  const kernels::Stopwatch watch;
  const std::vector<kernels::Tunable> tunables = kernels::choose_tunables(device, options.problems);
  const auto size_at = [&](std::size_t place) {
    return static_cast<double>(tunables[place].candidates.size());
  };
  LibraryTuning tuning;
  double total = 0;
  for (std::size_t place = 0; place < tunables.size(); ++place) {
    tuning.problems.push_back({tunables[place].problem});
    total += size_at(place);
  }

  // Problems share the time by their candidates. What the quick ones leave goes, in a second round,
  // to those that ran out, whose kernels so far are compiled by then.
  std::vector<double> taken(tunables.size());
  std::vector<std::size_t> open(tunables.size());
  std::iota(open.begin(), open.end(), 0);
  double done = 0;
  double shown = 0;
  for (int round = 0; round < 2; ++round) {
    double waiting = total - done;
    for (const std::size_t place : std::exchange(open, {})) {
      const double start = watch.seconds();
      const double count = size_at(place);
      const double seconds = (options.seconds - start) * count / waiting;
      waiting -= count;
      if (seconds <= taken[place]) continue;
      TunedProblem& tuned = tuning.problems[place];
      const auto progress = [&](double share, std::string_view next) {
        shown = std::max(shown, (done + share * count) / total);
        if (options.progress) options.progress(shown, fmt::format("{}: {}", tuned.problem, next));
      };
      const bool is_complete =
          kernels::hold_contest(device, tunables[place], seconds, progress, tuned);
      if (!tuned.winner.empty()) tuning.file = kernels::store(device, tuned);
      taken[place] = watch.seconds() - start;
      if (is_complete) {
        done += count;
      } else {
        open.push_back(place);
      }
    }
  }
  if (options.progress) options.progress(1, "");
  return tuning;
}

}  // namespace crosswarp::inline v0
