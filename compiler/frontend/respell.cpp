// The edits for each of nvcc's spellings.
#include "compiler/frontend/respell.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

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

std::size_t end_of_word(const std::string& text, std::size_t at) {
  while (at < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_')) {
    ++at;
  }
  return at;
}

/// The statement around `offset`, without its semicolon.
std::string_view statement_at(const std::string& text, std::size_t offset) {
  const std::size_t begin = text.find_last_of(";{}", offset) + 1;
  return std::string_view(text).substr(begin, text.find(';', offset) - begin);
}

bool remove_device(std::string& text, std::size_t offset) {
  constexpr std::string_view word = "__device__";
  if (statement_at(text, offset).find("__shared__") == none) return false;
  const std::size_t at = text.find(word, text.find_last_of(";{}", offset) + 1);
  if (at >= text.find(';', offset)) return false;
  text.replace(at, word.size(), word.size(), ' ');
  return true;
}

bool remove_first_bound(std::string& text, std::size_t offset) {
  const std::size_t opening = text.find_first_of("[;", offset);
  const std::size_t closing = text.find_first_of("];\n", opening);
  if (closing == none || text[closing] != ']' || closing == opening + 1) return false;
  text.erase(opening + 1, closing - opening - 1);
  return true;
}

/// The declarator becomes a pointer's, which names the type, and the name a reference to storage.
bool leave_unconstructed(std::string& text, std::size_t offset) {
  const std::string name = text.substr(offset, end_of_word(text, offset) - offset);
  const std::size_t end = text.find(';', offset);
  if (name.empty() || end == none) return false;
  std::size_t after = offset + name.size();
  for (int depth = 0; after < end; ++after) {
    if (depth == 0 && std::string_view(",={(").find(text[after]) != none) break;
    depth += (text[after] == '[') - (text[after] == ']');
  }
  if (after != end && text[after] != ',') return false;  // It has an initialiser.
  const std::string model = "__cw_model_" + name;
  const std::string storage = "__cw_storage_" + name;
  text.insert(end + 1, " __shared__ decltype(__cw::storage_for(" + model + ")) " + storage +
                           "; constexpr auto& " + name + " = " + storage + ".__value;");
  text.replace(offset, name.size(), "(*" + model + ")");
  return true;
}

bool make_zero_a_pointer(std::string& text, std::size_t offset) {
  const std::size_t at = text.find_first_not_of("<>= \t", offset);
  if (at == none) return false;
  const std::string word = text.substr(at, end_of_word(text, at) - at);
  if (word != "0" && word != "NULL") return false;
  text.insert(at, "(const volatile void*)");
  return true;
}

bool make_condition_false(std::string& text, std::size_t offset) {
  int depth = 0;
  for (std::size_t at = offset; at < text.size() && text[at] != '\n'; ++at) {
    depth += (text[at] == '(') - (text[at] == ')');
    if (text[at] != ')' || depth != 0) continue;
    text.replace(offset, at + 1 - offset, "0");
    return true;
  }
  return false;
}

/// No header has a say in the architecture, so an #error about that one stands.
bool soften_error(std::string& text, std::size_t offset) {
  const std::size_t condition = text.rfind("#if", offset);
  if (condition == none || text.find("__CUDA_ARCH__", condition) < offset) return false;
  text.replace(offset, end_of_word(text, offset) - offset, "warning");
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
    case Misspelling::device_and_shared: return remove_device(text, offset);
    case Misspelling::sized_dynamic_shared: return remove_first_bound(text, offset);
    case Misspelling::constructed_shared: return leave_unconstructed(text, offset);
    case Misspelling::pointer_against_zero: return make_zero_a_pointer(text, offset);
    case Misspelling::unknown_macro_in_condition: return make_condition_false(text, offset);
    case Misspelling::error_directive: return soften_error(text, offset);
    default: return false;
  }
}

}  // namespace crosswarp::compiler
