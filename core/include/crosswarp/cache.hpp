// The cache of compiled kernels on disk.
#pragma once

#include <crosswarp/export.hpp>

#include <cstddef>
#include <string>

namespace crosswarp::inline v0 {

/// What the cache holds.
struct CacheInfo {
  std::string folder;  ///< Empty if none is set. It may not exist yet.
  std::size_t entries = 0;
  std::size_t bytes = 0;
  std::size_t limit_bytes = 0;
  /// Why new kernels are kept only in memory; empty if they go to the folder.
  std::string problem{};
};

/// Counts the entries that are in the folder now.
CROSSWARP_API CacheInfo cache_info();

/// Removes the cache's entries, and neither tuning results nor other files. Other processes may be
/// using the folder. Throws Error (file_error) if an entry cannot be removed.
CROSSWARP_API void clear_cache();

}  // namespace crosswarp::inline v0
