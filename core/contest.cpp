// Checking and timing the entrants of a contest.
#include "core/contest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/data/tolerance.hpp"
#include "core/scalar_conversion.hpp"

namespace crosswarp::core {
namespace {

using Bytes = std::vector<std::byte>;

constexpr double timing_milliseconds = 20;
constexpr double most_runs = 21;
constexpr std::size_t finalists = 3;
/// Less than this is noise, for which a winner that was chosen on more evidence is not given up.
constexpr double clear_gain = 1.02;

Number number_at(const Bytes& bytes, std::size_t offset, Scalar scalar) {
  Number number{scalar == Scalar::none ? Scalar::u8 : scalar, 0};
  std::memcpy(&number.bits, &bytes[offset], size_of(scalar));
  return number;
}

double real_of(Number number) {
  if (number.scalar == Scalar::f32) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(number.bits));
  }
  const auto bits = convert(number, Scalar::f64);
  return bits ? std::bit_cast<double>(*bits) : NAN;
}

/// The median magnitude of a sample of what changed.
double typical_change(const Bytes& before, const Bytes& after, Scalar scalar) {
  if (data::default_tolerance(scalar) == 0) return 0;
  const std::size_t size = size_of(scalar);
  const std::size_t step = size * (after.size() / size / 4096 | 1);
  std::vector<double> magnitudes;
  for (std::size_t at = 0; at + size <= after.size(); at += step) {
    const Number number = number_at(after, at, scalar);
    if (number.bits == number_at(before, at, scalar).bits) continue;
    if (std::isfinite(real_of(number))) magnitudes.push_back(std::abs(real_of(number)));
  }
  std::ranges::sort(magnitudes);
  return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

std::string first_difference(const Output& output, const Bytes& got, const Bytes& wanted,
                             std::optional<double> tolerance, double typical) {
  if (std::memcmp(got.data(), wanted.data(), got.size()) == 0) return "";
  const std::size_t size = size_of(output.scalar);
  const double usual = data::default_tolerance(output.scalar);
  for (std::size_t at = 0; at + size <= got.size(); at += size) {
    const Number ours = number_at(got, at, output.scalar);
    const Number theirs = number_at(wanted, at, output.scalar);
    if (ours.bits == theirs.bits) continue;
    if (usual != 0 &&
        data::nearly_equal(real_of(ours), real_of(theirs), tolerance.value_or(usual), typical)) {
      continue;
    }
    return fmt::format("it computes something else: {}[{}] is {}, not {}", output.name, at / size,
                       spell_number(ours), spell_number(theirs));
  }
  return "";
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::size_t runs_for(double milliseconds) {
  return static_cast<std::size_t>(std::clamp(timing_milliseconds / milliseconds, 1.0, most_runs));
}

}  // namespace

bool is_entrants_own(const Error& error) {
  if (const auto* fault = dynamic_cast<const KernelError*>(&error)) return fault->device_usable();
  return error.code() != ErrorCode::device_lost && error.code() != ErrorCode::compiler_unavailable;
}

Contest::Contest(Queue queue, std::vector<Output> outputs, std::optional<double> tolerance)
    : queue_(std::move(queue)), outputs_(std::move(outputs)), tolerance_(tolerance) {
  for (const Output& output : outputs_) {
    queue_.copy(output.bytes, originals_.emplace_back(queue_.device(), output.bytes.size()));
  }
  // The failure of earlier work must not be put down to an entrant.
  queue_.finish();
}

void Contest::restore(const Entrant& entrant) const {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (!entrant.outputs[i].empty()) queue_.copy(originals_[i], entrant.outputs[i]);
  }
}

void Contest::start(const Entrant& entrant) const {
  restore(entrant);
  if (cleared_) queue_.fill(entrant.outputs[*cleared_], std::byte{0});
}

std::string Contest::check(const Entrant& entrant) {
  start(entrant);
  entrant.run();
  queue_.finish();
  if (!reference_) {
    std::vector<Bytes> results;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      results.push_back(queue_.download(entrant.outputs[i]));
      typical_.push_back(
          typical_change(queue_.download(originals_[i]), results.back(), outputs_[i].scalar));
    }
    reference_ = std::move(results);
    return "";
  }
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Bytes& wanted = (*reference_)[i];
    if (wanted.empty() || entrant.outputs[i].empty()) continue;
    std::string difference = first_difference(outputs_[i], queue_.download(entrant.outputs[i]),
                                              wanted, tolerance_, typical_[i]);
    if (!difference.empty()) return difference;
  }
  return "";
}

bool Contest::make_reference_visible(const Entrant& reference) {
  const std::vector<Bytes>& results = reference_.value();
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (!results[i].empty() && queue_.download(originals_[i]) != results[i]) return true;
  }
  // An output that the reference makes again from zeros is purely its result. Integers may be
  // indices or counts, where zeros could make a loop endless, so they are tried only as a last
  // resort and if there is no doubt which to take.
  std::vector<std::size_t> floats;
  std::vector<std::size_t> others;
  for (std::size_t i = outputs_.size(); i-- > 0;) {
    (data::default_tolerance(outputs_[i].scalar) != 0 ? floats : others).push_back(i);
  }
  std::vector<std::size_t> suspects = std::move(floats);
  if (others.size() == 1) suspects.push_back(others.front());
  for (const std::size_t i : suspects) {
    const Bytes zeros(results[i].size());
    if (results[i] == zeros) continue;
    cleared_ = i;
    typical_[i] = typical_change(zeros, results[i], outputs_[i].scalar);
    if (check(reference).empty()) return true;
  }
  cleared_.reset();
  return false;
}

double Contest::time(const Entrant& entrant, std::size_t runs) const {
  std::vector<std::pair<Event, Event>> spans(runs);
  for (auto& [before, after] : spans) {
    start(entrant);
    before = queue_.record();
    entrant.run();
    after = queue_.record();
  }
  queue_.finish();
  std::vector<double> times;
  for (const auto& [before, after] : spans) times.push_back(after.milliseconds_since(before));
  return std::max(median(times), 1e-6);
}

void Contest::add(std::string name, Entrant entrant) {
  double milliseconds = time(entrant, 1);
  if (const std::size_t runs = runs_for(milliseconds); runs > 1) milliseconds = time(entrant, runs);
  trials_.push_back({std::move(name), milliseconds});
  entrants_.push_back(std::move(entrant));
}

void Contest::reject(std::string name, std::string reason) {
  trials_.push_back({std::move(name), 0, std::move(reason)});
  entrants_.emplace_back();
}

std::optional<std::size_t> Contest::decide() {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < trials_.size(); ++i) {
    if (trials_[i].rejection.empty()) places.push_back(i);
  }
  if (places.size() < 2) return places.empty() ? std::nullopt : std::optional(places.front());
  const auto time_of = [&](std::size_t place) { return trials_[place].milliseconds; };
  std::ranges::sort(places.begin() + 1, places.end(), {}, time_of);
  places.resize(std::min(places.size(), 1 + finalists));

  // Taking turns spreads a change of the clock, or another program's load, over all of them.
  std::vector<std::vector<double>> rounds(places.size());
  for (int round = 0; round < 3; ++round) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      rounds[i].push_back(time(entrants_[places[i]], runs_for(time_of(places[i]))));
    }
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    trials_[places[i]].milliseconds = median(rounds[i]);
  }
  const std::size_t best = *std::ranges::min_element(places, {}, time_of);
  return time_of(best) * clear_gain < time_of(places.front()) ? best : places.front();
}

}  // namespace crosswarp::core
