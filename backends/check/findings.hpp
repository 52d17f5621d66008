// What the checker has found in one launch, with repeats folded.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/backend.hpp"

namespace crosswarp::backend::check {

enum class Fault : std::uint8_t {
  out_of_bounds,
  misaligned,
  unwritten,
  race,
  barrier,
  warp_mask,
  absent_lane,
  runaway,
  // The rest are only warnings.
  equal_stores,
  skipped_barrier,
  barrier_flags
};

class Findings {
 public:
  Findings(const protocol::CheckTable& table, Dim3 grid, Dim3 block)
      : table_(table), grid_(grid), block_(block) {}

  /// `describe` is called only for the first of its kind between those lines of the source.
  template <typename Describe>
  void add(Fault fault, std::uint32_t site, std::uint32_t other_site, Describe describe) {
    const auto [entry, is_new] = by_sites_.try_emplace({fault, site, other_site});
    if (is_new) entry->second = place_in_list(fault, site, other_site);
    Finding& finding = list_[entry->second];
    if (finding.count++ == 0) finding.text = place_of(site) + ": " + describe();
  }

  /// Takes a number past the last for a thread that has passed no site.
  const std::string& place_of(std::uint32_t site) const;
  /// "thread (3,1) of block 7"
  std::string spell_thread(std::uint32_t block, std::uint32_t thread) const;

  /// A line for each finding; empty if there is none.
  std::string errors() const;
  std::vector<std::pair<std::string, std::string>> warnings_by_place() const;

 private:
  struct Finding {
    Fault fault;
    std::pair<std::string_view, std::string_view> places;
    std::string text;
    std::uint64_t count = 0;

    bool is_warning() const { return fault >= Fault::equal_stores; }
    std::string spell() const;
  };

  std::size_t place_in_list(Fault fault, std::uint32_t site, std::uint32_t other_site);

  const protocol::CheckTable& table_;
  Dim3 grid_;
  Dim3 block_;
  std::map<std::tuple<Fault, std::uint32_t, std::uint32_t>, std::size_t> by_sites_;
  std::vector<Finding> list_;
};

}  // namespace crosswarp::backend::check
