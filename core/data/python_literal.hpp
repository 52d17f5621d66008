// The subset of Python's literals in which a .npy file describes its array.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace crosswarp::data {

/// Its views point into the text that was parsed.
struct PythonLiteral {
  enum class Kind : std::uint8_t { word, string, sequence, dictionary };

  /// The value that a dictionary has for `key`, or null.
  const PythonLiteral* find(std::string_view key) const;

  Kind kind = Kind::word;
  std::string_view spelling;         ///< The whole literal, as it was written.
  std::string_view text;             ///< A word (a number, True, False), or a string's contents.
  std::vector<PythonLiteral> items;  ///< A dictionary's keys and values alternate.
};

/// Gives nothing unless `text` is one literal, with optional white space around it.
std::optional<PythonLiteral> parse_python_literal(std::string_view text);

}  // namespace crosswarp::data
