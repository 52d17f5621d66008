// Splits tokens into declarations by their brackets, and blanks those of the host.
#include "compiler/frontend/host_code.hpp"

#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "compiler/frontend/clang_setup.hpp"

namespace crosswarp::compiler {
namespace {

namespace tok = clang::tok;

bool opens(const clang::Token& token) {
  return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
}

bool closes(const clang::Token& token) {
  return token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
}

/// Whether the parentheses after `token` are something other than a function's parameters.
bool takes_operand(const clang::Token& token) {
  return token.isOneOf(tok::kw___attribute, tok::kw_alignas, tok::kw___declspec, tok::kw_decltype);
}

void blank(std::span<char> text) {
  std::ranges::replace_if(text, [](char letter) { return letter != '\n'; }, ' ');
}

/// How many template argument lists `token` opens; negative for those that it closes.
int angles(const clang::Token& token) {
  return token.is(tok::less) - token.is(tok::greater) - 2 * token.is(tok::greatergreater) -
         3 * token.is(tok::greatergreatergreater);
}

}  // namespace

HostCode::HostCode(llvm::ArrayRef<clang::Token> tokens, const clang::SourceManager& sources,
                   const clang::LangOptions& language, FileTexts& files)
    : tokens(tokens), sources(sources), language(language), files(files) {
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    indices.try_emplace(tokens[index].getLocation(), index);
    // A missing token is reported at the end of the one before.
    indices.try_emplace(tokens[index].getEndLoc().getLocWithOffset(-1), index);
  }
}

std::size_t HostCode::after_group(std::size_t opening) const {
  std::size_t index = opening;
  for (int depth = 0; index < tokens.size();) {
    depth += opens(tokens[index]) - closes(tokens[index]);
    ++index;
    if (depth == 0) break;
  }
  return index;
}

std::size_t HostCode::after_template_head(std::size_t keyword) const {
  std::size_t index = keyword + 1;
  if (index == tokens.size() || tokens[index].isNot(tok::less)) return index;
  for (int depth = 0; index < tokens.size() && tokens[index].isNot(tok::semi);) {
    const clang::Token& token = tokens[index];
    depth += angles(token);
    index = opens(token) ? after_group(index) : index + 1;
    if (depth <= 0) break;
  }
  return index;
}

HostCode::Declaration HostCode::declaration_at(std::size_t begin, std::size_t limit) const {
  using Kind = Declaration::Kind;
  Declaration declaration{.begin = begin, .end = limit};
  const auto ending_at = [&](std::size_t end) {
    declaration.end = std::min(end, limit);
    return declaration;
  };
  if (tokens[begin].isOneOf(tok::kw_public, tok::kw_protected, tok::kw_private)) {
    return ending_at(begin + 2);
  }

  bool has_initialiser = false;
  for (std::size_t index = begin, next = 0; index < limit; index = next) {
    const clang::Token& token = tokens[index];
    const clang::Token& before = tokens[index == begin ? index : index - 1];
    next = opens(token)                 ? after_group(index)
           : token.is(tok::kw_template) ? after_template_head(index)
                                        : index + 1;
    if (token.is(tok::semi)) return ending_at(next);
    if (has_initialiser || declaration.body_end) continue;

    if (token.is(tok::equal) && before.isNot(tok::kw_operator)) {
      has_initialiser = true;
    } else if (token.is(tok::kw_namespace) ||
               (token.is(tok::l_brace) && before.is(tok::string_literal))) {
      declaration.kind = Kind::scope;
    } else if (token.isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union)) {
      if (declaration.kind == Kind::other && before.isNot(tok::kw_enum))
        declaration.kind = Kind::type;
    } else if (token.is(tok::l_paren) && !takes_operand(before)) {
      declaration.kind = Kind::function;
    }

    if (!declaration.head_end && token.isOneOf(tok::colon, tok::l_brace))
      declaration.head_end = index;
    if (token.isNot(tok::l_brace)) continue;
    declaration.body_begin = index + 1;
    if (declaration.kind != Kind::function) declaration.body_end = next - 1;
    // In a constructor, braces that a comma or the body follows initialise a member.
    const bool goes_on = next < limit && tokens[next].isOneOf(tok::comma, tok::l_brace);
    if (declaration.kind == Kind::scope || (declaration.kind == Kind::function && !goes_on)) {
      return ending_at(next);
    }
  }
  return declaration;
}

bool HostCode::has_attribute(std::size_t begin, std::size_t end,
                             llvm::ArrayRef<llvm::StringRef> names) const {
  for (std::size_t index = begin; index + 3 < end; ++index) {
    const clang::Token& name = tokens[index + 3];
    if (tokens[index].isNot(tok::kw___attribute) || name.isNot(tok::identifier)) continue;
    const llvm::StringRef attribute = name.getIdentifierInfo()->getName().trim('_');
    if (llvm::is_contained(names, attribute)) return true;
  }
  return false;
}

bool HostCode::serves_both_sides(const Declaration& declaration) const {
  return has_attribute(declaration.begin, declaration.head_end, {"host"}) &&
         has_attribute(declaration.begin, declaration.head_end, {"device"});
}

/// A function for both sides may use the host's library as long as no kernel calls it.
bool HostCode::is_device_code(const Declaration& declaration) const {
  return spares_device_code && !serves_both_sides(declaration) &&
         has_attribute(declaration.begin, declaration.end,
                       {"device", "global", "constant", "shared"});
}

/// Empty unless `declaration` defines a kernel.
std::string HostCode::kernel_name(const Declaration& declaration) const {
  if (!has_attribute(declaration.begin, declaration.head_end, {"global"})) return "";
  std::string name;
  for (Declaration outer = declaration_at(0, tokens.size()); outer.begin < declaration.begin;) {
    const bool encloses = outer.end > declaration.begin;
    for (std::size_t at = outer.begin; encloses && at < outer.head_end; ++at) {
      if (tokens[at].is(tok::identifier))
        name += tokens[at].getIdentifierInfo()->getName().str() + "::";
    }
    outer =
        declaration_at(encloses && outer.body_begin ? outer.body_begin : outer.end, tokens.size());
  }
  for (std::size_t at = declaration.begin; at + 1 < declaration.head_end;) {
    if (tokens[at].is(tok::identifier) && tokens[at + 1].isOneOf(tok::l_paren, tok::less)) {
      return name + tokens[at].getIdentifierInfo()->getName().str();
    }
    at = opens(tokens[at])                 ? after_group(at)
         : tokens[at].is(tok::kw_template) ? after_template_head(at)
                                           : at + 1;
  }
  return "";
}

/// Whether the token at `index` comes from the same macro as the one before it.
bool HostCode::shares_macro(std::size_t index) const {
  return index > 0 && index < tokens.size() &&
         sources.getExpansionLoc(tokens[index - 1].getLocation()) ==
             sources.getExpansionLoc(tokens[index].getLocation());
}

/// Whether a class has the same layout without `member`.
bool HostCode::can_be_spared(const Declaration& member) const {
  const auto words = tokens.slice(member.begin, member.end - member.begin);
  const auto find = [&](tok::TokenKind kind) {
    return llvm::find_if(words, [&](const clang::Token& word) { return word.is(kind); });
  };
  if (words.front().isOneOf(tok::kw_static, tok::kw_typedef, tok::kw_using, tok::kw_friend,
                            tok::kw_template)) {
    return true;
  }
  // Parentheses also occur in a pointer to a function, and in the arguments of a member's type.
  const clang::Token* opening = find(tok::l_paren);
  return member.kind == Declaration::Kind::function && find(tok::kw_virtual) == words.end() &&
         opening + 1 < words.end() && opening[1].isNot(tok::star) &&
         (member.body_begin || words.drop_back().back().isNot(tok::identifier));
}

std::optional<HostCode::Declaration> HostCode::removable_around(std::size_t index,
                                                                std::size_t begin,
                                                                std::size_t limit) const {
  using Kind = Declaration::Kind;
  Declaration outer = declaration_at(begin, limit);
  while (outer.end <= index) outer = declaration_at(outer.end, limit);

  const bool in_body = outer.body_begin <= index && index < outer.body_end;
  if (in_body && outer.kind == Kind::scope) {
    return removable_around(index, outer.body_begin, outer.body_end);
  }
  if (in_body && outer.kind == Kind::type) {
    const auto member = removable_around(index, outer.body_begin, outer.body_end);
    if (!member) return std::nullopt;
    return can_be_spared(*member) ? member : outer;
  }
  if (outer.kind != Kind::type && is_device_code(outer)) return std::nullopt;
  return outer;
}

std::optional<std::size_t> HostCode::index_of(clang::SourceLocation place) const {
  if (place.isInvalid()) return std::nullopt;
  for (const clang::SourceLocation candidate : {place, place.getLocWithOffset(-1)}) {
    if (const auto found = indices.find(candidate); found != indices.end()) return found->second;
  }
  return std::nullopt;
}

/// The editable text from the token at `start` to the one at `stop`, which are places in a file.
std::span<char> HostCode::text_between(clang::SourceLocation start, clang::SourceLocation stop) {
  const auto [file, begin] = sources.getDecomposedLoc(start);
  const unsigned end =
      sources.getFileOffset(stop) + clang::Lexer::MeasureTokenLength(stop, sources, language);
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry || sources.getFileID(stop) != file || end < begin) return {};
  std::string& text =
      files.try_emplace(entry->getName().str(), sources.getBufferData(file)).first->second;
  return end <= text.size() ? std::span(text).subspan(begin, end - begin) : std::span<char>();
}

/// The editable text from one token to another, with the whole of any macro that they come from.
std::span<char> HostCode::text_of(std::size_t first, std::size_t last) {
  return text_between(sources.getExpansionLoc(tokens[first].getLocation()),
                      sources.getExpansionRange(tokens[last].getLocation()).getEnd());
}

bool HostCode::overwrite(std::size_t first, std::size_t last, std::string_view replacement) {
  const std::span<char> text = text_of(first, last);
  const std::size_t lines = std::ranges::count(text, '\n');
  if (text.size() < replacement.size() + lines || llvm::is_contained(text, '#')) return false;
  std::ranges::fill(text, ' ');
  std::ranges::fill(text.last(lines), '\n');
  std::ranges::copy(replacement, text.begin());
  return true;
}

/// Goes token by token, which leaves the directives between them.
bool HostCode::erase(std::size_t begin, std::size_t end) {
  // A macro can be removed only whole, which must not take its neighbours along.
  if (shares_macro(begin) || shares_macro(end)) return false;
  for (std::size_t index = begin; index < end; ++index) {
    const std::span<char> text = text_of(index, index);
    if (text.empty()) return false;
    blank(text);
  }
  return true;
}

/// Takes a host function out of the definition of a macro that also makes device code.
bool HostCode::erase_from_macro(const Declaration& declaration) {
  const clang::SourceLocation first = tokens[declaration.begin].getLocation();
  const clang::SourceLocation last = tokens[declaration.end - 1].getLocation();
  const auto use_of = [&](clang::SourceLocation place) {
    return sources.getImmediateExpansionRange(place).getBegin();
  };
  if (declaration.kind != Declaration::Kind::function || serves_both_sides(declaration) ||
      !spares_device_code || !sources.isMacroBodyExpansion(first) ||
      !sources.isMacroBodyExpansion(last) || use_of(first) != use_of(last)) {
    return false;
  }
  const std::span<char> text =
      text_between(sources.getSpellingLoc(first), sources.getSpellingLoc(last));
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool continues = at + 1 < text.size() && (text[at + 1] == '\n' || text[at + 1] == '\r');
    if (text[at] != '\n' && text[at] != '\r' && !(text[at] == '\\' && continues)) text[at] = ' ';
  }
  return !text.empty();
}

void HostCode::note_names(const Declaration& declaration, SourceError& error) const {
  for (std::size_t at = declaration.begin; at < declaration.end; ++at) {
    if (tokens[at].is(tok::identifier))
      error.removed_names.push_back(tokens[at].getIdentifierInfo()->getName().str());
  }
}

/// An overload or a specialisation must not vanish, or device code would quietly get another.
bool HostCode::disable(const Declaration& declaration, std::size_t fault) {
  const std::size_t head = declaration.head_end;
  if (head != 0 && fault >= head && tokens[head].getLocation().isFileID()) {
    if (declaration.kind == Declaration::Kind::type && angles(tokens[head - 1]) < 0) {
      return erase(head, declaration.body_end + 1);
    }
    if (declaration.kind == Declaration::Kind::function &&
        overwrite(head, declaration.end - 1, "=delete;")) {
      return true;
    }
  }
  return erase(declaration.begin, declaration.end);
}

bool HostCode::remove(clang::SourceLocation place, SourceError& error) {
  const std::optional<std::size_t> index = index_of(place);
  auto declaration = index ? removable_around(*index, 0, tokens.size()) : std::nullopt;
  if (!declaration) return false;
  const Declaration faulty = *declaration;
  // One macro may make several declarations, which then go together if none has a body.
  const auto is_spare = [&](const std::optional<Declaration>& other) {
    return other && !other->body_begin;
  };
  while (shares_macro(declaration->begin) || shares_macro(declaration->end)) {
    const std::size_t next =
        shares_macro(declaration->end) ? declaration->end : declaration->begin - 1;
    const auto other = removable_around(next, 0, tokens.size());
    if (!is_spare(other)) {
      note_names(faulty, error);
      return erase_from_macro(faulty);
    }
    declaration = {.begin = std::min(declaration->begin, other->begin),
                   .end = std::max(declaration->end, other->end)};
  }
  error.removed_kernel = kernel_name(*declaration);
  // A deleted kernel would be an error of its own.
  const bool is_kernel = !error.removed_kernel.empty();
  if (!disable(*declaration, is_kernel ? declaration->begin : *index)) return false;
  error.may_be_device_code = serves_both_sides(*declaration);
  note_names(*declaration, error);
  return true;
}

bool HostCode::remove_lone_macro(clang::SourceLocation place) {
  const std::size_t index = index_of(place).value_or(tokens.size());
  if (index + 1 >= tokens.size() || tokens[index].isNot(tok::identifier)) return false;
  const llvm::StringRef name = tokens[index].getIdentifierInfo()->getName();
  const std::size_t end = tokens[index + 1].is(tok::l_paren) ? after_group(index + 1) : index + 1;
  if (name != name.upper() || end >= tokens.size() ||
      (index > 0 && !tokens[index - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace))) {
    return false;
  }
  const auto line_of = [&](std::size_t at) {
    return sources.getExpansionLineNumber(tokens[at].getLocation());
  };
  // Before a type it may ask for an alignment, and before a name it may be a type itself.
  const bool starts_declaration =
      tokens[end].isOneOf(tok::kw___attribute, tok::kw_template, tok::kw_namespace, tok::kw_static,
                          tok::kw_extern, tok::kw_using, tok::kw_void, tok::r_brace);
  if (line_of(end) == line_of(end - 1) || !(starts_declaration || name.contains("NAMESPACE")))
    return false;
  // Only between declarations: in a function it is a statement, which must not vanish.
  Declaration outer = declaration_at(0, tokens.size());
  while (outer.begin < index) {
    const bool encloses = outer.end > index;
    if (encloses && (outer.kind != Declaration::Kind::scope || !outer.body_begin)) return false;
    outer = declaration_at(encloses ? outer.body_begin : outer.end, tokens.size());
  }
  return erase(index, end);
}

/// The start of the qualified name, with its template arguments, that ends before `index`.
std::size_t HostCode::callee_before(std::size_t index) const {
  int depth = 0;
  while (index > 0) {
    const clang::Token& token = tokens[--index];
    depth += angles(token);
    if (depth < 0 || token.isOneOf(tok::less, tok::coloncolon)) continue;
    if (token.isNot(tok::identifier)) return index + 1;
    if (index == 0 || tokens[index - 1].isNot(tok::coloncolon)) break;
  }
  return index;
}

bool HostCode::replace_launch(clang::SourceLocation place) {
  const auto seek = [&](std::size_t index, tok::TokenKind kind) {
    while (index < tokens.size() && !tokens[index].isOneOf(kind, tok::semi, tok::l_brace)) ++index;
    return index < tokens.size() && tokens[index].is(kind) ? index : tokens.size();
  };
  std::size_t start = index_of(place).value_or(0);
  while (start > 0 && !tokens[start - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace)) --start;
  const std::size_t opening = seek(start, tok::lesslessless);
  const std::size_t closing = seek(opening, tok::greatergreatergreater);
  if (start == 0 || closing + 1 >= tokens.size()) return false;

  return overwrite(callee_before(opening), after_group(closing + 1) - 1, launch_marker);
}

}  // namespace crosswarp::compiler
