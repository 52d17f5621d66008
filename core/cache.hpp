// The store behind the kernel cache: on disk, or in memory where no folder can be written.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace crosswarp::core {

/// Empty if the cache is to stay in memory, as it does if others can write there. It may not exist
/// yet.
std::string cache_folder();

/// `kind` is a short word that becomes part of a file's name. `key` is any bytes, of any length,
/// and must cover all that the value depends on. A damaged entry reads as absent.
std::optional<std::string> cache_load(std::string_view kind, std::string_view key);

/// Safe against other threads and processes. Failing to write is not an error.
void cache_store(std::string_view kind, std::string_view key, std::string_view value);

/// Removes the entries that were used longest ago until the rest fit in `budget` bytes.
void cache_prune(const std::string& folder, std::size_t budget);

}  // namespace crosswarp::core
