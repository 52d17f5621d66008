// Cache entries as files: a digest of the value, then the value, renamed into place.
#include "core/cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <crosswarp/cache.hpp>
#include <crosswarp/error.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/configuration.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/process.hpp"

namespace crosswarp::core {
namespace {

constexpr std::size_t digest_length = 32;
constexpr std::uint32_t default_cache_mib = 1024;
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

std::string configured_folder() {
  if (const auto chosen = configuration().cache_dir) return *chosen;
  if (const auto base = environment("XDG_CACHE_HOME"); base && base->starts_with('/')) {
    return *base + "/crosswarp";
  }
  const auto home = environment("HOME");
  return home ? *home + "/.cache/crosswarp" : "";
}

std::size_t disk_budget() {
  return std::size_t{configuration().cache_mib.value_or(default_cache_mib)} << 20;
}

/// Entries are code that is run, so only this user and root may have a say in them.
bool is_private(const struct stat& facts) {
  return (facts.st_uid == geteuid() || facts.st_uid == 0) &&
         (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool others_can_write(const std::string& folder) {
  struct stat facts{};
  return stat(folder.c_str(), &facts) == 0 && !is_private(facts);
}

/// The file is judged too: the folder may have been open once, or swapped since it was looked at.
std::optional<std::string> read_entry(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts{};
  if (fstat(file.descriptor(), &facts) != 0 || !S_ISREG(facts.st_mode) || !is_private(facts)) {
    return std::nullopt;
  }
  return file.read_all();
}

struct EntryFile {
  std::pair<std::time_t, long> last_use;
  std::size_t bytes;
  std::string path;
};

std::vector<EntryFile> entries_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  std::vector<EntryFile> entries;
  while (const dirent* file = listing ? readdir(listing.get()) : nullptr) {
    struct stat facts{};
    if (std::string_view(file->d_name).find(entry_mark) != std::string_view::npos &&
        fstatat(dirfd(listing.get()), file->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISDIR(facts.st_mode)) {
      entries.push_back({std::max(std::pair(facts.st_atim.tv_sec, facts.st_atim.tv_nsec),
                                  std::pair(facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec)),
                         static_cast<std::size_t>(facts.st_size), folder + "/" + file->d_name});
    }
  }
  return entries;
}

/// Pruning lists the whole folder, so an entry sets it off with a chance in proportion to its size:
/// about once for each 256th of the budget that is stored. It leaves 16 times that much free.
void keep_within_budget(const std::string& folder, std::string_view key, std::size_t added) {
  const std::size_t budget = disk_budget();
  if (hash_of(key) % (budget / 256 + 1) < added) cache_prune(folder, budget - budget / 16);
}

std::string problem_with(const std::string& folder) {
  if (folder.empty()) return "no folder is set";
  if (others_can_write(folder)) {
    return "other users can write to the folder; it must be your own, after chmod go-w";
  }
  // A folder that does not exist yet is made in the nearest one that does.
  for (std::string place = folder;; place = folder_of(place)) {
    if (access((place + "/.").c_str(), W_OK) == 0) return "";
    if (errno != ENOENT || place == folder_of(place)) {
      return fmt::format("cannot write to {}: {}", place, std::strerror(errno));
    }
  }
}

}  // namespace

std::string cache_folder() {
  const std::string folder = configured_folder();
  return others_can_write(folder) ? "" : folder;
}

void cache_prune(const std::string& folder, std::size_t budget) {
  std::vector<EntryFile> entries = entries_in(folder);
  std::ranges::sort(entries, std::greater{}, &EntryFile::last_use);
  std::size_t total = 0;
  for (const EntryFile& entry : entries) {
    total += entry.bytes;
    if (total > budget) unlink(entry.path.c_str());
  }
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
  const std::optional<std::string> entry = folder.empty() ? std::nullopt : read_entry(path);
  if (!entry || entry->size() < digest_length) return std::nullopt;
  std::string value = entry->substr(digest_length);
  if (!entry->starts_with(digest_of(value))) return std::nullopt;
  return value;
}

void cache_store(std::string_view kind, std::string_view key, std::string_view value) {
  const std::string folder = cache_folder();
  const std::string path = entry_path(folder, kind, key);
  const bool written = !folder.empty() && value.size() < disk_budget() / 2 &&
                       make_folders(folder) && replace_file(path, {digest_of(value), value});
  if (written) keep_within_budget(folder, key, digest_length + value.size());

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

crosswarp::CacheInfo crosswarp::v0::cache_info() {
  CacheInfo info{.folder = core::configured_folder(), .limit_bytes = core::disk_budget()};
  for (const core::EntryFile& entry : core::entries_in(info.folder)) {
    ++info.entries;
    info.bytes += entry.bytes;
  }
  info.problem = core::problem_with(info.folder);
  return info;
}

void crosswarp::v0::clear_cache() {
  for (const core::EntryFile& entry : core::entries_in(core::configured_folder())) {
    if (unlink(entry.path.c_str()) != 0 && errno != ENOENT) {
      throw Error(ErrorCode::file_error,
                  fmt::format("cannot remove {}: {}", entry.path, std::strerror(errno)));
    }
  }
  core::MemoryStore& store = core::memory_store();
  const std::lock_guard lock(store.mutex);
  store.entries.clear();
  store.bytes = 0;
}
