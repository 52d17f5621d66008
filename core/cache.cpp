// Cache entries as files: a digest of the value, then the value, renamed into place.
#include "core/cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "core/configuration.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/process.hpp"

namespace crosswarp::core {
namespace {

constexpr std::size_t digest_length = 32;
constexpr std::size_t disk_budget = std::size_t{1} << 30;
constexpr std::size_t memory_budget = std::size_t{256} << 20;
/// In the name of every entry and every half-written one. No other file is ever removed.
constexpr std::string_view entry_mark = ".cwcache";

/// The entries that could not be written, by the path that they would have had.
struct MemoryStore {
  std::mutex mutex;
  std::map<std::string, std::string> entries;
  std::size_t bytes = 0;
};

MemoryStore& memory_store() {
  static const Immortal<MemoryStore> store;
  return *store;
}

std::string entry_path(const std::string& folder, std::string_view kind, std::string_view key) {
  return fmt::format("{}/{}-{}{}", folder, kind, digest_of(key), entry_mark);
}

}  // namespace

std::string cache_folder() {
  if (const auto chosen = configuration().cache_dir) return *chosen;
  if (const auto base = environment("XDG_CACHE_HOME"); base && base->starts_with('/')) {
    return *base + "/crosswarp";
  }
  const auto home = environment("HOME");
  return home ? *home + "/.cache/crosswarp" : "";
}

void cache_prune(const std::string& folder, std::size_t budget) {
  struct Entry {
    std::time_t last_use;
    std::size_t bytes;
    std::string name;
  };
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return;
  std::vector<Entry> entries;
  while (const dirent* file = readdir(listing)) {
    struct stat facts{};
    if (std::string_view(file->d_name).find(entry_mark) != std::string_view::npos &&
        fstatat(dirfd(listing), file->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0) {
      entries.push_back({std::max(facts.st_atime, facts.st_mtime),
                         static_cast<std::size_t>(facts.st_size), file->d_name});
    }
  }
  std::ranges::sort(entries, std::greater{}, &Entry::last_use);
  std::size_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > budget) unlinkat(dirfd(listing), entry.name.c_str(), 0);
  }
  closedir(listing);
}

std::optional<std::string> cache_load(std::string_view kind, std::string_view key) {
  const std::string folder = cache_folder();
  const std::string path = entry_path(folder, kind, key);
  {
    MemoryStore& store = memory_store();
    const std::lock_guard lock(store.mutex);
    if (const auto found = store.entries.find(path); found != store.entries.end()) {
      return found->second;
    }
  }
  const std::optional<std::string> entry = folder.empty() ? std::nullopt : read_file(path);
  if (!entry || entry->size() < digest_length) return std::nullopt;
  std::string value = entry->substr(digest_length);
  if (!entry->starts_with(digest_of(value))) return std::nullopt;
  return value;
}

void cache_store(std::string_view kind, std::string_view key, std::string_view value) {
  const std::string folder = cache_folder();
  const std::string path = entry_path(folder, kind, key);
  const bool written =
      !folder.empty() && make_folders(folder) && replace_file(path, {digest_of(value), value});
  // Pruning lists the whole folder, so only one key in 128 does it.
  if (written && hash_of(key) % 128 == 0) cache_prune(folder, disk_budget);

  MemoryStore& store = memory_store();
  const std::lock_guard lock(store.mutex);
  store.entries.erase(path);
  if (written) return;
  if (store.bytes > memory_budget) {
    store.entries.clear();
    store.bytes = 0;
  }
  store.entries.emplace(path, value);
  store.bytes += value.size();
}

}  // namespace crosswarp::core
