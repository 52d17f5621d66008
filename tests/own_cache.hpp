// Keeps the tests' compiled kernels out of the user's caches.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <string>

namespace crosswarp::tests {

/// The folder of the running executable, with a slash at its end.
inline std::string executable_folder() {
  std::string path(PATH_MAX, '\0');
  const ssize_t size = readlink("/proc/self/exe", path.data(), path.size());
  return size > 0 ? path.substr(0, path.rfind('/', size) + 1) : "./";
}

/// Points Crosswarp and the drivers, in this process and its children, at CROSSWARP_TEST_CACHE_DIR,
/// or else at test-cache in the build tree. Call it before any device is opened. An installed
/// program has no such tree, and keeps the user's caches.
inline void use_own_cache() {
  const char* const chosen = std::getenv("CROSSWARP_TEST_CACHE_DIR");
  const std::string tree = executable_folder() + "../";
  if (chosen == nullptr && access((tree + "CTestTestfile.cmake").c_str(), F_OK) != 0) return;
  const std::string folder = chosen ? chosen : tree + "test-cache";
  mkdir(folder.c_str(), ACCESSPERMS);
  setenv("CROSSWARP_CACHE_DIR", (folder + "/crosswarp").c_str(), 1);
  // A driver can do without the user's cache only if this one can be written.
  if (access(folder.c_str(), W_OK) != 0) return;
  setenv("POCL_CACHE_DIR", (folder + "/pocl").c_str(), 1);
  setenv("CUDA_CACHE_PATH", (folder + "/cuda").c_str(), 1);
}

}  // namespace crosswarp::tests
