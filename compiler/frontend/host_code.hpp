// Removes host declarations from the text of a source.
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include <span>
#include <string>
#include <vector>

#include "compiler/frontend/translation.hpp"

namespace clang {
class LangOptions;
class SourceManager;
}  // namespace clang

namespace crosswarp::compiler {

/// Works on tokens, since a declaration with an error may be missing from the syntax tree. Removed
/// text becomes spaces, so everything else keeps its line and column.
class HostCode {
 public:
  /// `tokens` are the user's, with macros expanded. Edits go to `files`.
  HostCode(llvm::ArrayRef<clang::Token> tokens, const clang::SourceManager& sources,
           const clang::LangOptions& language, FileTexts& files);

  bool spares_device_code = true;

  /// Removes the declaration around `place`, and tells `error` what it was.
  bool remove(clang::SourceLocation place, SourceError& error);

  /// Removes what looks like an unknown macro on a line of its own, where a declaration starts at
  /// `place`. Without a semicolon it would take the next declaration along.
  bool remove_lone_macro(clang::SourceLocation place);

  /// If `place` is in a statement that launches a kernel, puts `launch_marker` in the launch's
  /// place.
  bool replace_launch(clang::SourceLocation place);

 private:
  /// Tokens [begin, end), of which a namespace's or class's members are [body_begin, body_end).
  struct Declaration {
    enum class Kind : std::uint8_t { other, function, type, scope };
    Kind kind = Kind::other;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t head_end = 0;  ///< Where bases, member initialisers or the body start.
    std::size_t body_begin = 0;
    std::size_t body_end = 0;
  };

  std::size_t after_group(std::size_t opening) const;
  std::size_t after_template_head(std::size_t keyword) const;
  Declaration declaration_at(std::size_t begin, std::size_t limit) const;
  std::optional<Declaration> removable_around(std::size_t index, std::size_t begin,
                                              std::size_t limit) const;
  std::optional<std::size_t> index_of(clang::SourceLocation place) const;
  bool has_attribute(std::size_t begin, std::size_t end,
                     llvm::ArrayRef<llvm::StringRef> names) const;
  bool shares_macro(std::size_t index) const;
  std::string kernel_name(const Declaration& declaration) const;
  bool is_device_code(const Declaration& declaration) const;
  bool serves_both_sides(const Declaration& declaration) const;
  std::size_t callee_before(std::size_t index) const;
  std::span<char> text_between(clang::SourceLocation start, clang::SourceLocation stop);
  std::span<char> text_of(std::size_t first, std::size_t last);
  bool overwrite(std::size_t first, std::size_t last, std::string_view replacement);
  bool erase(std::size_t begin, std::size_t end);
  bool erase_from_macro(const Declaration& declaration);
  void note_names(const Declaration& declaration, SourceError& error) const;
  bool disable(const Declaration& declaration, std::size_t fault);
  bool can_be_spared(const Declaration& member) const;

  llvm::ArrayRef<clang::Token> tokens;
  const clang::SourceManager& sources;
  const clang::LangOptions& language;
  FileTexts& files;
  llvm::DenseMap<clang::SourceLocation, std::size_t> indices;
};

}  // namespace crosswarp::compiler
