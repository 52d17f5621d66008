// Notices a block whose threads will go round in circles for ever.
#include "backends/check/standstill.hpp"

#include <algorithm>
#include <bit>

namespace crosswarp::backend::check {
namespace {

constexpr std::uint64_t first_watched_round = 4096;
constexpr std::uint64_t spell_rounds = 16;
/// A block that stores to more than this is taken to be at work.
constexpr std::size_t most_stored_bytes = 16384;

}  // namespace

void Standstill::start_block() {
  rounds_ = 0;
  stop_watching();
}

void Standstill::stop_watching() {
  arena_before_.clear();
  stored_before_.clear();
}

void Standstill::remember(std::span<const std::byte> memory) {
  for (const std::byte& byte : memory) stored_before_.try_emplace(&byte, byte);
  if (stored_before_.size() > most_stored_bytes) stop_watching();
}

bool Standstill::is_reached() {
  if (++rounds_ >= first_watched_round && std::has_single_bit(rounds_)) {
    arena_before_.assign(arena_.begin(), arena_.end());
    last_watched_round_ = rounds_ + spell_rounds;
    return false;
  }
  if (arena_before_.empty()) return false;
  const auto is_restored = [](const auto& stored) { return *stored.first == stored.second; };
  if (std::ranges::equal(arena_, arena_before_) && std::ranges::all_of(stored_before_, is_restored))
    return true;
  if (rounds_ == last_watched_round_) stop_watching();
  return false;
}

}  // namespace crosswarp::backend::check
