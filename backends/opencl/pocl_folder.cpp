// Finding out whether PoCL can write its cache, and another place for it.
#include "backends/opencl/pocl_folder.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "core/configuration.hpp"
#include "core/files.hpp"
#include "core/process.hpp"

namespace crosswarp::backend::opencl {
namespace {

/// None if PoCL is told a folder, or takes a temporary one by itself.
std::optional<std::string> usual_pocl_folder() {
  if (std::getenv("POCL_CACHE_DIR") != nullptr) return std::nullopt;
  if (const auto caches = core::environment("XDG_CACHE_HOME")) return *caches + "/pocl/kcache";
  if (const auto home = core::environment("HOME")) return *home + "/.cache/pocl/kcache";
  return std::nullopt;
}

/// Leaves nothing behind, since PoCL may not be installed. Permissions alone would mislead root.
bool could_fill(std::string folder) {
  while (access(folder.c_str(), F_OK) != 0 && core::folder_of(folder) != folder) {
    folder = core::folder_of(folder);
  }
  std::string trial = folder + "/.crosswarp-XXXXXX";
  return mkdtemp(trial.data()) != nullptr && rmdir(trial.c_str()) == 0;
}

/// PoCL runs the code that it finds there, so no other user may have made the folder.
bool make_own_folder(const std::string& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat facts{};
  return lstat(folder.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) &&
         facts.st_uid == geteuid() && (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
         could_fill(folder);
}

/// Unlike setenv, this never frees the list that another thread's getenv may be reading.
void add_to_environment(std::string entry) {
  static const core::Immortal<std::string> kept;
  static const core::Immortal<std::vector<char*>> entries;
  *kept = std::move(entry);
  for (char** old = environ; *old != nullptr; ++old) entries->push_back(*old);
  entries->insert(entries->end(), {kept->data(), nullptr});
  __atomic_store_n(&environ, entries->data(), __ATOMIC_RELEASE);
}

}  // namespace

void give_pocl_a_folder() {
  const std::optional<std::string> usual = usual_pocl_folder();
  if (!usual || could_fill(*usual)) return;
  const std::string chosen = core::environment("TMPDIR").value_or("/tmp");
  for (const char* place : {chosen.c_str(), "/tmp", "/dev/shm"}) {
    const std::string folder = fmt::format("{}/crosswarp-pocl-{}", place, geteuid());
    if (make_own_folder(folder)) return add_to_environment("POCL_CACHE_DIR=" + folder);
  }
}

}  // namespace crosswarp::backend::opencl
