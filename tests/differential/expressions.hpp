// Random expressions that are defined for every input, and uniform as far as they are asked to be.
#pragma once

#include <array>
#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tests/differential/syntax.hpp"

namespace crosswarp::differential {

/// The same choices on every machine, which the standard's distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }
  bool percent(unsigned chance) { return below(100) < chance; }
  template <typename Choices>
  const auto& pick(const Choices& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

/// The threads among which a value, or the way through the code, is the same.
enum class Level : std::uint8_t { block, warp, thread };

struct Variable {
  std::string_view name;
  Level level;
};

inline constexpr Variable variables[] = {
    {"b0", Level::block},  {"b1", Level::block},  {"w0", Level::warp},   {"w1", Level::warp},
    {"v0", Level::thread}, {"v1", Level::thread}, {"v2", Level::thread}, {"v3", Level::thread},
    {"v4", Level::thread}, {"v5", Level::thread}};

/// An array with one element for each thread of a block, which no other thread writes.
struct Exchange {
  /// The element that belongs to `thread`.
  std::string element(std::string_view thread) const;

  std::string_view before_thread;
  std::string_view after_thread;
};

inline constexpr Exchange exchanges[] = {
    {"tile[", "]"}, {"shorts[threads - 1 - ", "]"}, {"wides[", " * 521 % threads]"}, {"row[", "]"}};

/// What an expression may read at some place.
struct Visible {
  /// The counters i0, i1, ... of the enclosing loops.
  std::vector<Level> counters;
  /// Whose elements of each exchange a thread may read. Unless that is its own alone, none writes.
  std::array<Level, std::size(exchanges)> published = {Level::thread, Level::thread, Level::thread,
                                                       Level::thread};
};

/// Completes a node's pattern. $u, $w and $c become new children, which are a word, a wide and a
/// condition of `level`; #N becomes a number below N.
Node fill(Node node, Level level, const Visible& visible, Dice& dice, int depth = 3);

}  // namespace crosswarp::differential
