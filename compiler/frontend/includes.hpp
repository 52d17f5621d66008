// Follows a source's #include directives.
#pragma once

#include <clang/Lex/PPCallbacks.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler {

/// Whether `name` is a header of the operating system, of graphics or of the C++ library that no
/// device code can have a use for.
bool is_host_header(const std::string& name);

/// Records which files are read, sought or missing. In CUDA C++ a missing file counts as empty,
/// since it most likely serves host code.
class IncludeTracker : public clang::PPCallbacks {
 public:
  IncludeTracker(const protocol::ParseRequest& request, const clang::SourceManager& sources)
      : request(request), sources(sources) {}

  std::vector<protocol::Dependency> dependencies() const;
  const std::vector<std::string>& missing_headers() const { return missing; }
  /// Of missing files that look like the user's own, whose macros device code may have tested.
  const std::string& warnings() const { return warned; }
  /// The main file with the request's defines before it, and its includes in their places.
  std::string standalone_source() const;

 private:
  struct Directive {
    unsigned begin;
    unsigned end;
    clang::FileID entered;  ///< Invalid if a guard skipped the file, or it is built in.
  };

  bool FileNotFound(llvm::StringRef name) override;
  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef name,
                          bool angled, clang::CharSourceRange name_range,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override;
  void HasInclude(clang::SourceLocation place, llvm::StringRef name, bool angled,
                  clang::OptionalFileEntryRef, clang::SrcMgr::CharacteristicKind) override;
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID previous,
                        clang::SourceLocation) override;

  void record_search(clang::SourceLocation place, llvm::StringRef name, bool angled);
  void append_inlined(clang::FileID file, std::string& text) const;

  const protocol::ParseRequest& request;
  const clang::SourceManager& sources;
  std::map<std::string, std::optional<std::uint64_t>> hashes;
  std::vector<std::string> missing;
  std::string warned;
  std::map<clang::FileID, std::vector<Directive>> directives;
};

}  // namespace crosswarp::compiler
