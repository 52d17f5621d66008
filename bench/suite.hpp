// The suites of crosswarp-compare, and the table to which they add their rows.
#pragma once

#include <crosswarp/device.hpp>

#include <functional>
#include <optional>
#include <string>

#include "cli/workloads/measuring.hpp"

namespace crosswarp::bench {

using cli::Milliseconds;

/// The same work, done by Crosswarp and by a peer. The ratio is the peer's time over ours.
struct Row {
  std::string work;
  Milliseconds ours;  ///< Nothing if the result was wrong, like `theirs`.
  std::string peer;
  Milliseconds theirs;
  std::optional<double> target;  ///< The least ratio that the project holds itself to.
  /// With these the row shows rates: `amount` a second, in thousands of millions. Else, times.
  double amount = 0;
  std::string unit;
};

/// Prints rows as they come, and counts what goes wrong.
class Table {
 public:
  /// Gives the ratio, unless a result was wrong.
  std::optional<double> add(const Row& row);
  /// A row that sums others up, such as their geometric mean.
  void add_ratio(const std::string& work, const std::string& peer, double ratio,
                 std::optional<double> target);
  /// A row of two amounts of memory. The ratio is the peer's over ours.
  void add_memory(const std::string& work, double our_bytes, const std::string& peer,
                  double their_bytes, std::optional<double> target);
  /// Calls `measure`, which adds rows. If it throws, as for a peer that is not installed, `work` is
  /// listed as not measured, with the reason, and the suite goes on.
  void attempt(const std::string& work, const std::function<void()>& measure);
  void note(const std::string& text);

  /// Prints the totals, and gives the exit status.
  int conclude() const;

 private:
  void print(const std::string& work, const std::string& ours, const std::string& peer,
             const std::string& theirs, double ratio, std::optional<double> target);

  int met_ = 0;
  int missed_ = 0;
  int wrong_ = 0;
  int unmeasured_ = 0;
};

// A suite adds the rows that it has for a device, which may be none. compare.cpp lists them.
void everyday_suite(const Device& device, Table& table);
void expression_suite(const Device& device, Table& table);
void gemm_suite(const Device& device, Table& table);
void graph_suite(const Device& device, Table& table);
void launch_suite(const Device& device, Table& table);
void pipeline_suite(const Device& device, Table& table);
void primitives_suite(const Device& device, Table& table);

}  // namespace crosswarp::bench
