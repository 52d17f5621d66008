// A tuning file is a heading with its version, then a line for each problem: the problem, the
// choice and a checksum of the two, between tabs. A damaged line costs only itself. A writer takes
// the folder's lock, reads the file, and renames a new one into place; readers need no lock.
#include "core/tuning_store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <crosswarp/tune.hpp>

#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>

#include "core/access.hpp"
#include "core/cache.hpp"
#include "core/configuration.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/process.hpp"

namespace crosswarp::core {
namespace {

constexpr std::string_view version_line = "crosswarp tuning 1\n";

using Choices = std::map<std::string, std::string, std::less<>>;

/// Names the hardware and the options, but not the index, which changes with the machine's set-up.
std::string identity_of(const DeviceInfo& info) {
  const std::size_t options = std::min(info.id.find('/'), info.id.size());
  return fmt::format("{}{} {} {} {}, {} units", info.backend, info.id.substr(options),
                     info.platform, info.name, info.architecture, info.compute_units);
}

std::string path_for(const Device& device) {
  const std::string folder = cache_folder();
  if (folder.empty()) return "";
  return fmt::format("{}/tuning-{:016x}.txt", folder, hash_of(identity_of(device.info())));
}

std::string line_for(std::string_view problem, std::string_view choice) {
  const std::string fields = fmt::format("{}\t{}", problem, choice);
  return fmt::format("{}\t{:016x}", fields, hash_of(fields));
}

Choices read_choices(const std::string& path) {
  const std::string text = path.empty() ? "" : read_file(path).value_or("");
  Choices choices;
  if (!text.starts_with(version_line)) return choices;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const std::size_t first = line.find('\t');
    const std::size_t last = line.rfind('\t');
    if (first == last) continue;
    const std::string_view problem = line.substr(0, first);
    const std::string_view choice = line.substr(first + 1, last - first - 1);
    if (line == line_for(problem, choice)) choices.emplace(problem, choice);
  }
  return choices;
}

bool write_choice(const Device& device, const std::string& path, std::string_view problem,
                  std::string_view choice) {
  if (path.empty() || !make_folders(folder_of(path))) return false;
  const File lock(open(folder_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // A file system without locks can lose a rival's update, but never tears the file.
  while (flock(lock.descriptor(), LOCK_EX) != 0 && errno == EINTR) {
  }
  Choices choices = read_choices(path);
  choices[std::string(problem)] = choice;
  std::string text = fmt::format("{}{}\n", version_line, identity_of(device.info()));
  for (const auto& [name, winner] : choices) {
    if (!winner.empty()) text += line_for(name, winner) + '\n';
  }
  const bool written = replace_file(path, {text});
  flock(lock.descriptor(), LOCK_UN);  // The child of a fork may share the descriptor.
  return written;
}

/// What this process knows of one device's choices.
struct Known {
  std::uint64_t configuration = 0;  ///< The version under which the file was read.
  Choices stored;
  Choices unwritten;
};

struct Store {
  /// Needs the lock.
  Known& of(const Device& device) {
    Known& known = devices[&Access::state(device)];
    if (const std::uint64_t now = configuration_version(); known.configuration != now) {
      known = {now, read_choices(path_for(device))};
    }
    return known;
  }

  std::mutex mutex;
  std::map<const DeviceState*, Known> devices;
};

Store& store() {
  refuse_forked_child();
  static const Immortal<Store> instance;
  return *instance;
}

}  // namespace

std::string tuned_choice(const Device& device, std::string_view problem) {
  const std::lock_guard lock(store().mutex);
  const Known& known = store().of(device);
  for (const Choices* choices : {&known.unwritten, &known.stored}) {
    if (const auto found = choices->find(problem); found != choices->end()) return found->second;
  }
  return "";
}

void refresh_tuning(const Device& device) {
  const std::lock_guard lock(store().mutex);
  store().of(device).stored = read_choices(path_for(device));
}

std::string store_choice(const Device& device, std::string_view problem, std::string_view choice) {
  refuse_forked_child();
  const std::string path = path_for(device);
  const bool written = write_choice(device, path, problem, choice);
  const std::lock_guard lock(store().mutex);
  Known& known = store().of(device);
  known.stored = read_choices(path);
  if (written) {
    known.unwritten.erase(std::string(problem));
  } else {
    known.unwritten[std::string(problem)] = choice;
  }
  return written ? path : "";
}

}  // namespace crosswarp::core

void crosswarp::v0::forget_tuning(const Device& device) {
  const std::lock_guard lock(core::store().mutex);
  const std::string path = core::path_for(device);
  if (!path.empty() && unlink(path.c_str()) != 0 && errno != ENOENT && errno != ENOTDIR) {
    throw Error(ErrorCode::file_error,
                fmt::format("cannot remove {}: {}", path, std::strerror(errno)));
  }
  core::store().of(device) = {};
}
