// The text of one source file, from which host declarations can be removed. NVRTC accepts none.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::backend::cuda {

/// CUDA's qualifiers of device code, and the macros that stand for them.
using DeviceWords = std::set<std::string, std::less<>>;

/// Knows brackets and comments, and no more of C++. Every edit keeps the numbers of the lines.
class SourceText {
 public:
  struct Include {
    std::size_t begin;  ///< Of the directive.
    std::size_t end;    ///< After the name's closing mark.
    std::string name;
    bool quoted;
  };

  explicit SourceText(std::string text);

  const std::string& text() const { return text_; }
  const std::vector<Include>& includes() const { return includes_; }
  /// Adds the macros of this file that use one of `words`.
  void add_device_macros(DeviceWords& words) const;

  bool is_in_device_code(const Include& include, const DeviceWords& words) const;

  /// Removes the declarations on a line, unless one of them is device code.
  bool remove_host_code(std::size_t line, const DeviceWords& words);

 private:
  /// Characters [begin, end), of which a namespace's or class's members are [body, body_end).
  struct Declaration {
    enum class Kind : unsigned char { other, function, type, scope };
    Kind kind = Kind::other;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t body = 0;
    std::size_t body_end = 0;
  };

  void read_directive(std::size_t begin, std::size_t end);
  void hide_unbalanced_branches();
  std::string_view code(std::size_t begin, std::size_t end) const;
  std::size_t after_group(std::size_t opening) const;
  Declaration declaration_at(std::size_t begin, std::size_t limit) const;
  bool find_removable(const Declaration& parent, std::size_t first, std::size_t last,
                      const DeviceWords& words, std::vector<Declaration>& found) const;

  std::string text_;
  std::string code_;  ///< The text with spaces for comments, directives and what literals hold.
  std::vector<std::pair<std::size_t, std::size_t>> directives_;
  std::vector<Include> includes_;
};

}  // namespace crosswarp::backend::cuda
