// Files and other programs, for tests that hand generated code to another compiler.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::tests {

/// A new folder that goes, with its contents, when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path(std::string_view name) const;
  /// Makes the folders on the way too, and gives the file's path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string root;
};

/// A program on the PATH or in the CUDA toolkit. One that is missing counts as a skip.
std::optional<std::string> find_tool(const std::string& name);
/// The first of the places where a package may have put a folder. None counts as a skip too.
std::optional<std::string> find_folder(const std::string& package,
                                       const std::vector<std::string>& places);
const std::vector<std::string>& missing_tools();

struct ToolResult {
  int status;
  std::string output;  ///< Standard output and standard error.
};

ToolResult run_tool(const std::string& program, const std::vector<std::string>& arguments);

}  // namespace crosswarp::tests
