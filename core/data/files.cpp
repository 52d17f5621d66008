// Reads a file whole, and replaces one so that a failure leaves the old contents.
#include "core/data/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <system_error>

namespace crosswarp::data {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(std::string_view action, const std::string& path, int error = errno) {
  throw std::system_error(error, std::generic_category(),
                          "cannot " + std::string(action) + " " + path);
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

/// Where `path` leads, so that replacing a symbolic link's file keeps the link.
std::string resolved(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  return real ? real.get() : path;
}

bool write_and_close(File file, std::initializer_list<std::string_view> pieces) {
  for (const std::string_view piece : pieces) {
    if (!piece.empty() && std::fwrite(piece.data(), piece.size(), 1, file.get()) != 1) return false;
  }
  return std::fclose(file.release()) == 0;
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail("read", path);
  std::string contents;
  if (const auto status = status_of(path); status && S_ISREG(status->st_mode)) {
    contents.reserve(status->st_size);
  }
  char chunk[1 << 16];
  while (const std::size_t size = std::fread(chunk, 1, sizeof chunk, file.get())) {
    contents.append(chunk, size);
  }
  if (std::ferror(file.get())) fail("read", path);
  return contents;
}

void check_replaceable(const std::string& path) {
  if (const auto status = status_of(path)) {
    if (S_ISDIR(status->st_mode)) fail("write", path, EISDIR);
    if (access(path.c_str(), W_OK) != 0) fail("write", path);
    if (!S_ISREG(status->st_mode)) return;
  }
  const std::string target = resolved(path);
  const std::string folder = target.substr(0, target.rfind('/') + 1) + ".";
  if (access(folder.c_str(), W_OK) != 0) fail("write", path);
}

void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces) {
  check_replaceable(path);
  const auto old = status_of(path);
  if (old && !S_ISREG(old->st_mode)) {  // A pipe or a terminal is written to, not replaced.
    File file(std::fopen(path.c_str(), "wbe"));
    if (!file || !write_and_close(std::move(file), pieces)) fail("write", path);
    return;
  }

  const std::string target = resolved(path);
  static std::atomic<unsigned> drafts = 0;
  const std::string draft =
      target + "." + std::to_string(getpid()) + "-" + std::to_string(drafts++) + ".part";
  File file(std::fopen(draft.c_str(), "wbxe"));
  if (!file) fail("write", path);
  if (old) fchmod(fileno(file.get()), old->st_mode & ACCESSPERMS);
  if (!write_and_close(std::move(file), pieces) ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    std::remove(draft.c_str());
    fail("write", path, error);
  }
}

}  // namespace crosswarp::data
