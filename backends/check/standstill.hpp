// Notices a block whose threads will go round in circles for ever.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace crosswarp::backend::check {

/// Nothing else runs beside a block, so one that returns to an earlier state never ends. That is
/// looked for in short spells, ever further apart, which cost a long kernel next to nothing.
class Standstill {
 public:
  /// All the state of the block's threads is in `arena`.
  explicit Standstill(std::span<const std::byte> arena) : arena_(arena) {}

  void start_block();
  /// Call it before each store that is carried out.
  void note_store(const std::byte* address, std::size_t bytes) {
    if (!arena_before_.empty()) remember({address, bytes});
  }
  /// Call it after each round, in which all threads that could run have done so.
  bool is_reached();

 private:
  void remember(std::span<const std::byte> memory);
  void stop_watching();

  std::span<const std::byte> arena_;
  std::uint64_t rounds_ = 0;
  std::uint64_t last_watched_round_ = 0;
  std::vector<std::byte> arena_before_;  ///< Empty between the spells.
  std::map<const std::byte*, std::byte> stored_before_;
};

}  // namespace crosswarp::backend::check
