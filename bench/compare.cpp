// crosswarp-compare [SUITE]... [--device SPEC]...: Crosswarp beside its peers, in one run.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "bench/suite.hpp"

namespace crosswarp::bench {
namespace {

struct Suite {
  std::string_view name;
  void (*run)(const Device& device, Table& table);
};

constexpr Suite suites[] = {
    {"everyday", everyday_suite},     {"launch", launch_suite}, {"graph", graph_suite},
    {"pipeline", pipeline_suite},     {"gemm", gemm_suite},     {"primitives", primitives_suite},
    {"expression", expression_suite},
};

constexpr auto columns = "  {:<34} {:>16}  {:<16} {:>16} {:>7}  {}\n";

std::string spell(const Row& row, double milliseconds) {
  if (row.amount != 0) {
    return fmt::format("{:.1f} {}", cli::giga_rate(row.amount, milliseconds), row.unit);
  }
  return milliseconds < 1 ? fmt::format("{:.2f} us", milliseconds * 1e3)
                          : fmt::format("{:.2f} ms", milliseconds);
}

int usage(std::FILE* stream, int status) {
  fmt::print(stream, "usage: crosswarp-compare [SUITE]... [--device SPEC]...\nsuites:");
  for (const Suite& suite : suites) fmt::print(stream, " {}", suite.name);
  fmt::print(stream, "\nWithout a suite all run, and without a device they run on every one.\n");
  return status;
}

int run(const std::vector<std::string_view>& words) {
  std::vector<Suite> chosen;
  std::vector<Device> tested;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--help") return usage(stdout, 0);
    if (*word == "--device" && word + 1 != words.end()) {
      if (*++word != "all") tested.push_back(Device::select(*word));
      continue;
    }
    const Suite* const suite = std::ranges::find(suites, *word, &Suite::name);
    if (suite == std::end(suites)) return usage(stderr, 2);
    chosen.push_back(*suite);
  }
  if (chosen.empty()) chosen.assign(std::begin(suites), std::end(suites));
  if (tested.empty()) tested = devices();

  Table table;
  for (const Device& device : tested) {
    fmt::print("{}  {}\n", device.id(), device.name());
    fmt::print(columns, "work", "ours", "peer", "theirs", "ratio", "target");
    for (const Suite& suite : chosen) {
      table.attempt(std::string(suite.name), [&] { suite.run(device, table); });
      device.trim_memory();
    }
  }
  return table.conclude();
}

}  // namespace

void Table::print(const std::string& work, const std::string& ours, const std::string& peer,
                  const std::string& theirs, double ratio, std::optional<double> target) {
  std::string verdict;
  if (target) {
    const bool met = ratio >= *target;
    ++(met ? met_ : missed_);
    verdict = fmt::format("{:.3g} {}", *target, met ? "met" : "MISSED");
  }
  fmt::print(columns, work, ours, peer, theirs, fmt::format("{:.3f}", ratio), verdict);
  std::fflush(stdout);
}

std::optional<double> Table::add(const Row& row) {
  if (!row.ours || !row.theirs) {
    ++wrong_;
    fmt::print("  {:<34} WRONG result from {}\n", row.work, row.ours ? row.peer : "Crosswarp");
    return std::nullopt;
  }
  const double ratio = *row.theirs / *row.ours;
  print(row.work, spell(row, *row.ours), row.peer, spell(row, *row.theirs), ratio, row.target);
  return ratio;
}

void Table::add_ratio(const std::string& work, const std::string& peer, double ratio,
                      std::optional<double> target) {
  print(work, "", peer, "", ratio, target);
}

void Table::add_memory(const std::string& work, double our_bytes, const std::string& peer,
                       double their_bytes, std::optional<double> target) {
  const auto spell_bytes = [](double bytes) { return fmt::format("{:.3f} MiB", bytes * 0x1p-20); };
  print(work, spell_bytes(our_bytes), peer, spell_bytes(their_bytes), their_bytes / our_bytes,
        target);
}

void Table::attempt(const std::string& work, const std::function<void()>& measure) {
  try {
    measure();
  } catch (const std::runtime_error& error) {
    ++unmeasured_;
    fmt::print("  {:<34} not measured: {}\n", work, error.what());
  }
}

void Table::note(const std::string& text) { fmt::print("  note: {}\n", text); }

int Table::conclude() const {
  fmt::print("targets: {} met, {} missed; rows: {} wrong, {} not measured\n", met_, missed_, wrong_,
             unmeasured_);
  return missed_ + wrong_ + unmeasured_ == 0 ? 0 : 1;
}

}  // namespace crosswarp::bench

int main(int argc, char** argv) {
  try {
    return crosswarp::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "crosswarp-compare: {}\n", error.what());
    return 1;
  }
}
