// Whole files, read and written through descriptors that no child process inherits.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace crosswarp::core {

class File {
 public:
  /// Takes over a descriptor, which is negative if opening failed.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// An unnamed file in memory, whose descriptor is none of the three standard ones. Throws Error.
  static File in_memory(const char* label, std::string_view contents = {});

  int descriptor() const { return descriptor_; }
  /// Both leave the reason for a failure in errno. Reading stops soon after `enough` bytes.
  std::optional<std::string> read_all(std::size_t enough = SIZE_MAX) const;
  bool write_all(std::string_view bytes) const;

 private:
  int descriptor_;
};

/// Gives nothing, with the reason in errno, if the file cannot be read.
std::optional<std::string> read_file(const std::string& path);

/// Makes a folder and those above it. New ones are private, since the cache holds code that is run.
bool make_folders(const std::string& folder);

/// Writes the pieces to a new file and renames it, so that a reader sees the old or all of the new.
bool replace_file(const std::string& path, std::initializer_list<std::string_view> pieces);

/// "a/b" for "a/b/c", and "." for "c".
std::string folder_of(std::string_view path);

/// A path that names the same file after the process has changed its folder.
std::string absolute_path(const std::string& path);

}  // namespace crosswarp::core
