// The edits for each of nvcc's spellings.
#include "compiler/frontend/respell.hpp"

#include <algorithm>
#include <cctype>

namespace crosswarp::compiler {
namespace {

constexpr std::size_t none = std::string::npos;

/// An operand is a digit or a bracket after the mark, with at most one letter between.
bool double_percent_marks(std::string& text, std::size_t offset) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && (std::isalpha(static_cast<unsigned char>(text[at])) != 0);
  };
  const std::size_t size = text.size();
  for (std::size_t at = text.rfind('%', offset); at < text.size() && text[at] != '"'; ++at) {
    if (text[at] != '%') continue;
    if (is_letter(at + 1) && is_letter(at + 2)) text.insert(at + 1, "%");
    ++at;
  }
  return text.size() != size;
}

bool add_comma(std::string& text, std::size_t offset) {
  const std::size_t before = text.find_last_not_of(" \t\r\n", offset - 1);
  const std::size_t statement = text.rfind("asm", offset);
  if (text[offset] != '"' || statement == none || text[before] != ')') return false;
  // No semicolon may follow the statement's last string.
  if (text.find(';', text.rfind('"', before)) < offset) return false;
  text.insert(offset, ",");
  return true;
}

bool remove_unroll(std::string& text, std::size_t offset) {
  const std::size_t begin = text.rfind('#', offset);
  if (begin == none) return false;
  const std::size_t end = std::min({text.find('\n', begin), text.find("/*", begin), text.size()});
  if (text.find("pragma", begin) > end || text.find("unroll", begin) > end) return false;
  text.replace(begin, end - begin, end - begin, ' ');
  return true;
}

}  // namespace

bool respell(std::string& text, std::size_t offset, Misspelling kind) {
  if (offset == 0 || offset >= text.size()) return false;
  switch (kind) {
    case Misspelling::alignas_after_qualifier: text.replace(offset, 1, "_A"); return true;
    case Misspelling::lone_percent: return double_percent_marks(text, offset);
    case Misspelling::missing_comma: return add_comma(text, offset);
    case Misspelling::idle_unroll: return remove_unroll(text, offset);
    default: return false;
  }
}

}  // namespace crosswarp::compiler
