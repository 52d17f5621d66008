// The files that a source depends on, and the source with those files inlined.
#include "compiler/frontend/includes.hpp"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "compiler/failure.hpp"
#include "compiler/frontend/clang_setup.hpp"

namespace crosswarp::compiler {
namespace {

bool is_virtual(llvm::StringRef path) {
  return path.starts_with(builtin_folder) || path.starts_with(memory_folder);
}

std::string absolute(llvm::StringRef folder, llvm::StringRef name) {
  llvm::SmallString<256> path(llvm::sys::path::is_absolute(name) ? "" : folder);
  llvm::sys::path::append(path, name);
  if (llvm::sys::fs::make_absolute(path)) return name.str();
  llvm::sys::path::remove_dots(path);
  return std::string(path);
}

std::string line_directive(clang::PresumedLoc place) {
  return "\n#line " + std::to_string(place.getLine()) + " \"" +
         clang::Lexer::Stringify(place.getFilename()) + "\"\n";
}

constexpr llvm::StringLiteral host_folders[] = {"EGL/", "GL",   "X11/",   "linux/",
                                                "nvtx", "sys/", "vulkan/"};
constexpr llvm::StringLiteral host_headers[] = {"condition_variable",
                                                "ctype.h",
                                                "cuda_gl_interop.h",
                                                "cuda_profiler_api.h",
                                                "deque",
                                                "dirent.h",
                                                "dlfcn.h",
                                                "errno.h",
                                                "exception",
                                                "fcntl.h",
                                                "filesystem",
                                                "future",
                                                "getopt.h",
                                                "iomanip",
                                                "list",
                                                "malloc.h",
                                                "memory.h",
                                                "mpi.h",
                                                "mutex",
                                                "omp.h",
                                                "pthread.h",
                                                "queue",
                                                "set",
                                                "signal.h",
                                                "stack",
                                                "stdexcept",
                                                "strings.h",
                                                "thread",
                                                "typeinfo",
                                                "unistd.h",
                                                "unordered_map",
                                                "unordered_set",
                                                "windows.h"};

}  // namespace

bool is_host_header(const std::string& name) {
  const auto holds = [&](llvm::StringRef folder) {
    return llvm::StringRef(name).starts_with(folder);
  };
  return llvm::any_of(host_folders, holds) || llvm::is_contained(host_headers, name);
}

bool IncludeTracker::FileNotFound(llvm::StringRef name) {
  if (request.dialect != protocol::Dialect::cuda) return false;
  if (!llvm::is_contained(missing, name)) missing.push_back(name.str());
  return true;
}

/// Repeats Clang's search, since a file that appears earlier on its way would change the result.
void IncludeTracker::record_search(clang::SourceLocation place, llvm::StringRef name, bool angled) {
  std::vector<llvm::StringRef> folders;
  const llvm::StringRef includer = sources.getFilename(sources.getExpansionLoc(place));
  if (!angled && !includer.empty()) folders.push_back(llvm::sys::path::parent_path(includer));
  if (!request.headers.empty()) folders.emplace_back(memory_folder);
  llvm::append_range(folders, request.include_dirs);

  for (const llvm::StringRef folder : folders) {
    const std::string path = absolute(folder, name);
    const auto file = sources.getFileManager().getVirtualFileSystem().getBufferForFile(path);
    if (!is_virtual(path)) {
      // A header in memory may cover this path, and the library looks at the disk.
      const auto on_disk = llvm::MemoryBuffer::getFile(path);
      hashes.try_emplace(
          path, on_disk ? std::optional(llvm::xxh3_64bits((*on_disk)->getBuffer())) : std::nullopt);
    }
    if (file) return;
  }
}

void IncludeTracker::InclusionDirective(clang::SourceLocation hash, const clang::Token&,
                                        llvm::StringRef name, bool angled,
                                        clang::CharSourceRange name_range,
                                        clang::OptionalFileEntryRef found, llvm::StringRef,
                                        llvm::StringRef, const clang::Module*, bool,
                                        clang::SrcMgr::CharacteristicKind) {
  record_search(hash, name, angled);
  if (!found && !angled && !is_host_header(name.str())) {
    warned += hash.printToString(sources) + ": warning: '" + name.str() +
              "' is not found, and counts as empty\n";
  }
  const auto [file, begin] = sources.getDecomposedLoc(hash);
  const unsigned name_offset =
      sources.getFileOffset(sources.getExpansionLoc(name_range.getBegin()));
  const llvm::StringRef text = sources.getBufferData(file);
  // A comment may start after the name and run on, so only the name itself is taken.
  const std::size_t end = name_range.getEnd().isFileID() && name_range.getBegin().isFileID()
                              ? sources.getFileOffset(name_range.getEnd())
                              : std::min(text.find('\n', name_offset), text.size());
  directives[file].push_back({begin, static_cast<unsigned>(end), {}});
}

void IncludeTracker::HasInclude(clang::SourceLocation place, llvm::StringRef name, bool angled,
                                clang::OptionalFileEntryRef, clang::SrcMgr::CharacteristicKind) {
  record_search(place, name, angled);
}

void IncludeTracker::LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                                      clang::SrcMgr::CharacteristicKind, clang::FileID previous,
                                      clang::SourceLocation) {
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  const auto includer = directives.find(previous);
  if (reason != LexedFileChangeReason::EnterFile || !entry || includer == directives.end()) return;
  if (!entry->getName().starts_with(builtin_folder)) includer->second.back().entered = file;
}

std::vector<protocol::Dependency> IncludeTracker::dependencies() const {
  std::vector<protocol::Dependency> list;
  for (const auto& [path, hash] : hashes) list.push_back({path, hash});
  return list;
}

void IncludeTracker::append_inlined(clang::FileID file, std::string& text) const {
  const llvm::StringRef contents = sources.getBufferData(file);
  unsigned copied = contents.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  const auto copy_up_to = [&](std::size_t end) {
    text += line_directive(sources.getPresumedLoc(sources.getComposedLoc(file, copied)));
    text += contents.slice(copied, end);
  };
  if (const auto found = directives.find(file); found != directives.end()) {
    for (const Directive& directive : found->second) {
      copy_up_to(directive.begin);
      if (directive.entered.isValid()) append_inlined(directive.entered, text);
      copied = directive.end;
    }
  }
  copy_up_to(contents.size());
  text += '\n';
}

std::string IncludeTracker::standalone_source() const {
  std::string text = "#define __CROSSWARP__ 1\n";
  // The blank line ends a value that ends in a backslash.
  for (const auto& [name, value] : request.defines)
    text += "#define " + name + " " + value + "\n\n";
  append_inlined(sources.getMainFileID(), text);
  return text;
}

}  // namespace crosswarp::compiler
