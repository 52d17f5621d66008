// A recursive parser of the literals in a .npy header.
#include "core/data/python_literal.hpp"

#include <algorithm>

namespace crosswarp::data {
namespace {

using Kind = PythonLiteral::Kind;

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  std::optional<PythonLiteral> literal(int depth) {
    constexpr int deepest = 64;
    if (at_end() || depth > deepest) return std::nullopt;
    const std::string_view start = rest_;
    std::optional<PythonLiteral> result;
    if (take('(')) {
      result = items(Kind::sequence, ')', depth);
    } else if (take('[')) {
      result = items(Kind::sequence, ']', depth);
    } else if (take('{')) {
      result = items(Kind::dictionary, '}', depth);
    } else {
      result = rest_.front() == '\'' || rest_.front() == '"' ? string() : word();
    }
    if (result) result->spelling = start.substr(0, start.size() - rest_.size());
    return result;
  }

 private:
  bool take(char wanted) {
    if (at_end() || rest_.front() != wanted) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::optional<PythonLiteral> items(Kind kind, char closer, int depth) {
    PythonLiteral result{.kind = kind};
    const auto add_item = [&] {
      auto item = literal(depth + 1);
      if (item) result.items.push_back(std::move(*item));
      return item.has_value();
    };
    while (!take(closer)) {
      if (!add_item()) return std::nullopt;
      if (kind == Kind::dictionary && !(take(':') && add_item())) return std::nullopt;
      if (take(closer)) break;
      if (!take(',')) return std::nullopt;
    }
    return result;
  }

  std::optional<PythonLiteral> string() {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != rest_.front()) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) return std::nullopt;
    PythonLiteral result{.kind = Kind::string, .text = rest_.substr(1, end - 1)};
    rest_.remove_prefix(end + 1);
    return result;
  }

  std::optional<PythonLiteral> word() {
    const std::string_view text = rest_.substr(0, rest_.find_first_of(" \t\r\n,:()[]{}'\""));
    if (text.empty()) return std::nullopt;
    rest_.remove_prefix(text.size());
    return PythonLiteral{.kind = Kind::word, .text = text};
  }

  std::string_view rest_;
};

}  // namespace

const PythonLiteral* PythonLiteral::find(std::string_view key) const {
  if (kind != Kind::dictionary) return nullptr;
  for (std::size_t i = 0; i < items.size(); i += 2) {
    if (items[i].text == key) return &items[i + 1];
  }
  return nullptr;
}

std::optional<PythonLiteral> parse_python_literal(std::string_view text) {
  // Python writes these as escapes. Raw, they would cut or garble a message that quotes the text.
  const auto is_control = [](unsigned char byte) {
    return (byte < ' ' && byte != '\t' && byte != '\r' && byte != '\n') || byte == 0x7f;
  };
  if (std::ranges::any_of(text, is_control)) return std::nullopt;
  Parser parser(text);
  auto result = parser.literal(0);
  return parser.at_end() ? std::move(result) : std::nullopt;
}

}  // namespace crosswarp::data
