// Reading and writing whole files.
#include "core/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <crosswarp/error.hpp>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace crosswarp::core {

File::~File() {
  const int reason = errno;
  if (descriptor_ >= 0) close(descriptor_);
  errno = reason;
}

File File::in_memory(const char* label, std::string_view contents) {
  const File file(memfd_create(label, MFD_CLOEXEC));
  const bool filled = file.descriptor_ >= 0 && file.write_all(contents) &&
                      lseek(file.descriptor_, 0, SEEK_SET) == 0;
  const int copy = filled ? fcntl(file.descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
  if (copy < 0) {
    throw Error(ErrorCode::file_error,
                std::string("cannot make a file in memory: ") + std::strerror(errno));
  }
  return File(copy);
}

std::optional<std::string> File::read_all(std::size_t enough) const {
  lseek(descriptor_, 0, SEEK_SET);  // Fails harmlessly for a pipe.
  std::string contents;
  std::array<char, 16384> piece;
  while (contents.size() <= enough) {
    const ssize_t count = read(descriptor_, piece.data(), piece.size());
    if (count == 0) return contents;
    if (count > 0) {
      contents.append(piece.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  return contents;
}

bool File::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> read_file(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor() < 0) return std::nullopt;
  return file.read_all();
}

bool make_folders(const std::string& folder) {
  const auto make = [&] { return mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST; };
  if (make()) return true;
  const std::string parent = folder_of(folder);
  return errno == ENOENT && parent != folder && make_folders(parent) && make();
}

bool replace_file(const std::string& path, std::initializer_list<std::string_view> pieces) {
  std::string temporary = path + ".XXXXXX";
  const File file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.descriptor() < 0) return false;
  bool written = true;
  for (const std::string_view piece : pieces) written = written && file.write_all(piece);
  if (written && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
  unlink(temporary.c_str());
  return false;
}

std::string folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string absolute_path(const std::string& path) {
  std::array<char, PATH_MAX> current;
  if (path.starts_with('/') || getcwd(current.data(), current.size()) == nullptr) return path;
  return path == "." ? current.data() : current.data() + ("/" + path);
}

}  // namespace crosswarp::core
