// Splits a file into directives and declarations by its brackets.
#include "backends/cuda/nvrtc_text.hpp"

#include <algorithm>
#include <cctype>

namespace crosswarp::backend::cuda {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view spaces = " \t\r\n\f\v";

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Takes the next identifier or number off the front of `text`; empty if there is none.
std::string_view take_word(std::string_view& text) {
  const auto* begin = std::ranges::find_if(text, is_in_word);
  const auto* end = std::find_if_not(begin, text.end(), is_in_word);
  text = {end, text.end()};
  return {begin, end};
}

bool mentions(std::string_view text, const DeviceWords& words) {
  while (!text.empty()) {
    if (words.contains(take_word(text))) return true;
  }
  return false;
}

/// The newline that ends the line of `at`, past those that a backslash continues.
std::size_t end_of_line(std::string_view text, std::size_t at) {
  while ((at = text.find('\n', at)) != none) {
    const std::string_view before = text.substr(0, at);
    if (!before.ends_with('\\') && !before.ends_with("\\\r")) return at;
    ++at;
  }
  return text.size();
}

/// The end of the comment or literal that starts at `at`, or `at` if none does.
std::size_t end_of_opaque(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  const auto after = [&](std::string_view mark) {
    return std::min(text.find(mark, at + 2), text.size() - mark.size()) + mark.size();
  };
  if (rest.starts_with("//")) return end_of_line(text, at);
  if (rest.starts_with("/*")) return after("*/");
  if (rest.starts_with("R\"") && rest.find('(') < 20) {
    return after(")" + std::string(rest.substr(2, rest.find('(') - 2)) + '"');
  }
  const bool separates_digits = at > 0 && is_in_word(text[at - 1]) && text[at - 1] != 'L';
  if (rest[0] != '"' && (rest[0] != '\'' || separates_digits)) return at;
  std::size_t end = at + 1;
  while (end < text.size() && text[end] != rest[0] && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return end < text.size() && text[end] == rest[0] ? end + 1 : std::min(end, text.size());
}

void blank(std::string& text, std::size_t begin, std::size_t end) {
  for (std::size_t at = begin; at < end; ++at) {
    if (text[at] != '\n') text[at] = ' ';
  }
}

/// Whether a declaration that has `head` before its first brace defines a function.
bool heads_function(std::string_view head) {
  if (head.rfind(')') == none) return false;
  std::string_view tail = head.substr(head.rfind(')') + 1);
  const std::size_t mark = tail.find_first_of("=-:,");
  if (mark != none) return tail[mark] != '=';
  const std::string_view word = take_word(tail);
  return word.empty() || mentions(word, {"const", "noexcept", "override", "final", "try"});
}

}  // namespace

SourceText::SourceText(std::string text) : text_(std::move(text)) {
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  code_ = text_;
  for (std::size_t at = 0; at < text_.size();) {
    const std::size_t end = end_of_opaque(text_, at);
    // A literal leaves its first mark, so that `extern "C"` stays apart from `extern`.
    if (end != at) blank(code_, at + (text_[at] == '/' ? 0 : 1), end);
    if (text_.compare(at, 2, "/*") == 0) std::fill(&code_[at], &code_[end], ' ');
    at = std::max(end, at + 1);
  }
  for (std::size_t at = 0; (at = code_.find_first_not_of(spaces, at)) != none;) {
    const std::size_t end = end_of_line(code_, at);
    if (code_[at] == '#') read_directive(at, end);
    at = end;
  }
  hide_unbalanced_branches();
}

void SourceText::read_directive(std::size_t begin, std::size_t end) {
  directives_.emplace_back(begin, end);
  std::string_view line = code(begin, end);
  if (take_word(line) == "include") {
    const std::size_t opening = code_.find_first_not_of(spaces, end - line.size());
    if (opening < end && (code_[opening] == '"' || code_[opening] == '<')) {
      const bool quoted = code_[opening] == '"';
      const std::size_t closing = text_.find(quoted ? '"' : '>', opening + 1);
      if (closing < end) {
        includes_.push_back(
            {begin, closing + 1, text_.substr(opening + 1, closing - opening - 1), quoted});
      }
    }
  }
  blank(code_, begin, end);
}

/// Where each branch of an #if opens the same brace, only the first may count.
void SourceText::hide_unbalanced_branches() {
  std::vector<std::pair<std::size_t, bool>> open;  // Where the branch starts, and if it is hidden.
  for (const auto& [begin, end] : directives_) {
    std::string_view line = std::string_view(text_).substr(begin, end - begin);
    const std::string_view word = take_word(line);
    if (word.starts_with("if")) open.emplace_back(end, false);
    if (open.empty() || (!word.starts_with("el") && word != "endif")) continue;
    auto& [start, hidden] = open.back();
    if (hidden) blank(code_, start, begin);
    const std::string_view branch = code(start, begin);
    hidden = hidden || std::ranges::count(branch, '{') != std::ranges::count(branch, '}');
    start = end;
    if (word == "endif") open.pop_back();
  }
}

void SourceText::add_device_macros(DeviceWords& words) const {
  for (const auto& [begin, end] : directives_) {
    std::string_view line = std::string_view(text_).substr(begin, end - begin);
    if (take_word(line) != "define") continue;
    const std::string_view name = take_word(line);
    if (mentions(line, words)) words.emplace(name);
  }
}

std::string_view SourceText::code(std::size_t begin, std::size_t end) const {
  return std::string_view(code_).substr(begin, end - begin);
}

std::size_t SourceText::after_group(std::size_t opening) const {
  int depth = 0;
  for (std::size_t at = opening; (at = code_.find_first_of("{}", at)) != none; ++at) {
    depth += code_[at] == '{' ? 1 : -1;
    if (depth == 0) return at + 1;
  }
  return code_.size();
}

SourceText::Declaration SourceText::declaration_at(std::size_t begin, std::size_t limit) const {
  using Kind = Declaration::Kind;
  Declaration declaration{.begin = begin, .end = limit};
  for (std::size_t at = begin; (at = code_.find_first_of(";{", at)) < limit;) {
    if (code_[at] == ';') {
      declaration.end = at + 1;
      break;
    }
    const std::string_view head = code(begin, at);
    const std::size_t body = at + 1;
    at = std::min(after_group(at), limit);
    if (declaration.body == 0) {
      const std::size_t last = head.find_last_not_of(spaces);
      const bool is_scope = mentions(head, {"namespace"}) || (last != none && head[last] == '"');
      const bool is_type = mentions(head, {"struct", "class", "union"});
      declaration.kind = is_scope               ? Kind::scope
                         : heads_function(head) ? Kind::function
                         : is_type              ? Kind::type
                                                : Kind::other;
      declaration.body = body;
      declaration.body_end = std::max(body, at - 1);
    }
    // In a constructor, braces that a comma or the body follows initialise a member.
    const std::size_t next = code_.find_first_not_of(spaces, at);
    const bool goes_on = next < limit && (code_[next] == ',' || code_[next] == '{');
    if (declaration.kind == Kind::scope || (declaration.kind == Kind::function && !goes_on)) {
      declaration.end = at;
      break;
    }
  }
  return declaration;
}

/// Lists the members of `parent` that touch [first, last), and says whether they may all go.
bool SourceText::find_removable(const Declaration& parent, std::size_t first, std::size_t last,
                                const DeviceWords& words, std::vector<Declaration>& found) const {
  using Kind = Declaration::Kind;
  const std::size_t limit = std::min(parent.body_end, last);
  for (std::size_t at = parent.body; (at = code_.find_first_not_of(spaces, at)) < limit;) {
    Declaration member = declaration_at(at, parent.body_end);
    at = member.end;
    if (member.end <= first) continue;
    const std::string_view text = code(member.begin, member.end);
    const bool is_device_code = mentions(text, words);
    if (member.kind == Kind::scope || (member.kind == Kind::type && is_device_code)) {
      if (!find_removable(member, first, last, words, found)) return false;
      continue;
    }
    if (is_device_code) return false;
    if (parent.kind == Kind::type) {
      // The class must keep its layout, and its members their access.
      const std::size_t parameters = text.find('(');
      if (parameters == none || text[text.find_first_not_of(spaces, parameters + 1)] == '*' ||
          mentions(text, {"virtual"})) {
        return false;
      }
      if (mentions(text.substr(0, text.find(':')), {"public", "protected", "private"})) {
        member.begin += text.find(':') + 1;
      }
    }
    found.push_back(member);
  }
  return true;
}

bool SourceText::is_in_device_code(const Include& include, const DeviceWords& words) const {
  const Declaration file{.kind = Declaration::Kind::scope, .body_end = code_.size()};
  std::vector<Declaration> found;
  return !find_removable(file, include.begin, include.end, words, found);
}

bool SourceText::remove_host_code(std::size_t line, const DeviceWords& words) {
  std::size_t first = 0;
  for (; line > 1 && first < text_.size(); ++first) line -= text_[first] == '\n';
  const std::size_t last = std::min(text_.find('\n', first), text_.size());
  const Declaration file{.kind = Declaration::Kind::scope, .body_end = code_.size()};
  std::vector<Declaration> found;
  if (!find_removable(file, first, last, words, found)) return false;

  for (const Declaration& declaration : found) {
    std::size_t at = declaration.begin;
    for (const auto& [begin, end] : directives_) {
      if (begin < at || begin >= declaration.end) continue;
      blank(text_, at, begin);
      at = end;
    }
    blank(text_, at, declaration.end);
    blank(code_, declaration.begin, declaration.end);
  }
  return !found.empty();
}

}  // namespace crosswarp::backend::cuda
