// A temporary folder in which a test runs programs as a user at a shell would.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <vector>

#include "cli/data.hpp"
#include "cli/numbers.hpp"

namespace crosswarp::cli {

struct Outcome {
  /// The last line of standard output, without its end.
  std::string last_line() const;

  int status = 0;
  std::string output;
  std::string errors;
};

/// Fails the test unless `text` contains `part`.
void check_mentions(const std::string& text, std::string_view part);

/// It starts with the kernel files of this folder.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// Runs a shell command in the folder, with the build's programs first on the path.
  Outcome shell(const std::string& command) const;
  /// Runs `crosswarp` with these words, and fails the test unless it succeeds.
  Outcome succeed(const std::string& words) const;
  /// Fails the test unless `crosswarp` exits with `status`, and its error has all of `parts`.
  void fail(const std::string& words, int status, const std::vector<std::string>& parts) const;

  const std::string& folder() const { return folder_; }
  void write(const std::string& name, std::string_view contents) const;
  std::string read(const std::string& name) const;

  template <typename T>
  void write_array(const std::string& name, const std::vector<T>& values,
                   const std::vector<std::uint64_t>& shape = {}) const {
    const HostArray array{
        dtype_of(crosswarp::scalar_of<T>()),
        shape.empty() ? std::vector<std::uint64_t>{values.size()} : shape,
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
    write(name, npy_header(array) + array.bytes);
  }

  template <typename T>
  std::vector<T> read_array(const std::string& name) const {
    const HostArray array = decode_npy(read(name), name);
    REQUIRE(array.dtype == dtype_of(crosswarp::scalar_of<T>()));
    std::vector<T> values(array.bytes.size() / sizeof(T));
    array.bytes.copy(reinterpret_cast<char*>(values.data()), array.bytes.size());
    return values;
  }

 private:
  std::string folder_;
};

}  // namespace crosswarp::cli
