// What the checker has found in one launch, with repeats folded.
#include "backends/check/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/wording.hpp"

namespace crosswarp::backend::check {
namespace {

constexpr std::size_t most_lines = 20;

std::string spell_position(std::uint64_t index, Dim3 shape) {
  const std::uint64_t row = index / shape.x;
  if (shape.z != 1) return fmt::format("({},{},{})", index % shape.x, row % shape.y, row / shape.y);
  return shape.y != 1 ? fmt::format("({},{})", index % shape.x, row) : std::to_string(index);
}

}  // namespace

const std::string& Findings::place_of(std::uint32_t site) const {
  static const std::string nowhere = "the kernel";
  return site < table_.sites.size() ? table_.sites[site].place : nowhere;
}

std::string Findings::spell_thread(std::uint32_t block, std::uint32_t thread) const {
  return fmt::format("thread {} of block {}", spell_position(thread, block_),
                     spell_position(block, grid_));
}

std::size_t Findings::place_in_list(Fault fault, std::uint32_t site, std::uint32_t other_site) {
  const std::pair<std::string_view, std::string_view> places =
      std::minmax(place_of(site), place_of(other_site));
  const auto known = std::ranges::find_if(list_, [&](const Finding& finding) {
    return finding.fault == fault && finding.places == places;
  });
  if (known != list_.end()) return known - list_.begin();
  list_.push_back({fault, places});
  return list_.size() - 1;
}

std::string Findings::Finding::spell() const {
  return count == 1 ? text : fmt::format("{} (and {} like it)", text, count - 1);
}

std::string Findings::errors() const {
  std::string text;
  std::size_t lines = 0;
  for (const Finding& finding : list_) {
    if (finding.is_warning() || ++lines > most_lines) continue;
    text += (lines == 1 ? "" : "\n") + finding.spell();
  }
  if (lines > most_lines) text += "\nand " + core::spell_count(lines - most_lines, "more finding");
  return text;
}

std::vector<std::pair<std::string, std::string>> Findings::warnings_by_place() const {
  std::vector<std::pair<std::string, std::string>> warnings;
  for (const Finding& finding : list_) {
    if (finding.is_warning()) warnings.emplace_back(finding.places.first, finding.spell());
  }
  return warnings;
}

}  // namespace crosswarp::backend::check
