// Finding crosswarp-cc: where it is configured, else near the library or the application, else on
// PATH. The current folder is never searched.
#include "core/compiler_location.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <crosswarp/error.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/configuration.hpp"
#include "core/files.hpp"
#include "core/wording.hpp"

namespace crosswarp::core {
namespace {

std::optional<CompilerProgram> compiler_at(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || access(path.c_str(), X_OK) != 0) return std::nullopt;
  if (!S_ISREG(facts.st_mode)) {
    errno = EISDIR;
    return std::nullopt;
  }
  return CompilerProgram{
      path, fmt::format("{} {}.{}", facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec)};
}

/// Empty if there is no such file.
std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

/// The folder of the shared object that holds this code; empty if that is the application itself.
std::string library_folder() {
  Dl_info symbol{};
  void* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_compiler), &symbol, &object, RTLD_DL_LINKMAP);
  if (object == nullptr) return "";
  const std::string name = static_cast<const link_map*>(object)->l_name;
  if (name.empty()) return "";
  // The name may be relative to a folder that the process has left. The loader remembers that one.
  std::array<char, PATH_MAX> origin;
  if (dlinfo(object, RTLD_DI_ORIGIN, origin.data()) != 0) return "";
  const std::string file = real_path(origin.data() + ("/" + name.substr(name.rfind('/') + 1)));
  return file.empty() ? "" : folder_of(file);
}

std::vector<std::string> nearby_places() {
  std::vector<std::string> places;
  const auto add = [&](const std::string& folder) {
    const std::string path = folder + "/crosswarp-cc";
    if (!folder.empty() && std::ranges::count(places, path) == 0) places.push_back(path);
  };
  const std::string library = library_folder();
  const std::string application = real_path("/proc/self/exe");
  if (!library.empty()) add(real_path(library + "/" CROSSWARP_BIN_FROM_LIB));
  for (const std::string& folder : {library, application.empty() ? "" : folder_of(application)}) {
    if (folder.empty()) continue;
    add(folder_of(folder) + "/bin");
    add(folder);
  }
#ifdef CROSSWARP_PARENT_BUILD_FOLDER
  // Another project builds Crosswarp. Its programs use that compiler while they lie in its tree.
  const std::string tree = real_path(CROSSWARP_PARENT_BUILD_FOLDER);
  if (!tree.empty() && application.starts_with(tree + "/")) add(CROSSWARP_BUILT_CC_FOLDER);
#endif
  return places;
}

std::optional<CompilerProgram> compiler_on_path() {
  const std::string list = environment("PATH").value_or("");
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(':', start), list.size());
    if (list[start] != '/') continue;
    if (auto found = compiler_at(list.substr(start, end - start) + "/crosswarp-cc")) return found;
  }
  return std::nullopt;
}

}  // namespace

CompilerProgram find_compiler() {
  if (const auto chosen = configuration().compiler) {
    if (auto compiler = compiler_at(*chosen)) return *compiler;
    throw Error(
        ErrorCode::compiler_unavailable,
        fmt::format("cannot run crosswarp-cc at {}, as CROSSWARP_CC or cw::configure asks: {}",
                    *chosen, std::strerror(errno)));
  }
  std::vector<std::string> places = nearby_places();
  for (const std::string& place : places) {
    if (auto compiler = compiler_at(place)) return *compiler;
  }
  if (auto compiler = compiler_on_path()) return *compiler;
  places.emplace_back("PATH");
  throw Error(ErrorCode::compiler_unavailable,
              fmt::format("cannot find the compiler crosswarp-cc (tried {}); set CROSSWARP_CC to "
                          "its path",
                          spell_list(places)));
}

}  // namespace crosswarp::core
