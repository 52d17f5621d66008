// A folder for one test's files.
#pragma once

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::tests {

/// Its name has a space and an accent in it, as users' folders do.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "crosswarp tést XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// Makes the folders on the way, and gives the file's path.
  std::string write(std::string_view name, std::string_view contents) const {
    const std::filesystem::path file = *this / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << contents;
    return file;
  }

  std::string write_script(std::string_view name, std::string_view commands) const {
    std::string file = write(name, "#!/bin/sh\n" + std::string(commands) + "\n");
    chmod(file.c_str(), S_IRWXU);
    return file;
  }

  std::string read(std::string_view name) const {
    std::ifstream file(*this / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::vector<std::string> files_in(std::string_view name) const {
    std::vector<std::string> paths;
    for (const auto& file : std::filesystem::directory_iterator(*this / name))
      paths.push_back(file.path());
    return paths;
  }

 private:
  std::string path_;
};

}  // namespace crosswarp::tests
