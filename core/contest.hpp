// A contest between ways of doing one piece of work: each is checked against the first, then timed.
#pragma once

#include <crosswarp/tune.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace crosswarp::core {

/// Memory that the work may change.
struct Output {
  std::string name;
  Buffer<std::byte> bytes;
  Scalar scalar = Scalar::none;
};

struct Entrant {
  std::function<void()> run;  ///< Queues the work.
  /// Its counterparts of the contest's outputs, in order. One that is empty is left out.
  std::vector<Buffer<std::byte>> outputs;
};

class Contest {
 public:
  /// Every run starts from what the outputs hold now, since work on its own results may go astray.
  Contest(Queue queue, std::vector<Output> outputs, std::optional<double> tolerance);

  /// Runs an entrant once. The first to run is the reference; for any other this gives the first
  /// difference from it, or nothing. Throws what the run throws.
  std::string check(const Entrant& entrant);
  /// Whether the reference left any trace, without which a check shows nothing. If its results were
  /// there already, this has later runs start without them.
  bool make_reference_visible(const Entrant& reference);

  /// Times an entrant that passed its check, and adds its trial.
  void add(std::string name, Entrant entrant);
  void reject(std::string name, std::string reason);

  /// Times the best again, in turns, and gives the winner's place among the trials. The reference
  /// wins unless another is clearly faster.
  std::optional<std::size_t> decide();
  const std::vector<TuneTrial>& trials() const { return trials_; }

  /// Queues what puts an entrant's outputs back as they were before the contest.
  void restore(const Entrant& entrant) const;

 private:
  using Bytes = std::vector<std::byte>;

  void start(const Entrant& entrant) const;
  double time(const Entrant& entrant, std::size_t runs) const;

  Queue queue_;
  std::vector<Output> outputs_;
  std::optional<double> tolerance_;
  std::vector<Buffer<std::byte>> originals_;
  std::optional<std::size_t> cleared_;  // An output that starts as zeros instead.
  std::optional<std::vector<Bytes>> reference_;
  std::vector<double> typical_;  // The magnitude of the numbers that the reference wrote.
  std::vector<TuneTrial> trials_;
  std::vector<Entrant> entrants_;
};

/// Whether an error rules out only the entrant, and leaves the device fit for the others.
bool is_entrants_own(const Error& error);

}  // namespace crosswarp::core
