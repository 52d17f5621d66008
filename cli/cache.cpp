// `crosswarp cache`: shows and clears the kernel cache.

#include <fmt/core.h>

#include <crosswarp/cache.hpp>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"

namespace crosswarp::cli {

int execute(const CacheCommand& command) {
  if (command.clear) clear_cache();
  const CacheInfo cache = cache_info();
  if (command.json) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    print_json({{"folder", or_null(cache.folder)},
                {"entries", cache.entries},
                {"bytes", cache.bytes},
                {"limit_bytes", cache.limit_bytes},
                {"problem", or_null(cache.problem)}});
    return exit_done;
  }
  fmt::print("folder   {}\nentries  {}\nsize     {:.2f} of {} MiB\n",
             cache.folder.empty() ? "none" : cache.folder, cache.entries,
             static_cast<double>(cache.bytes) / (1 << 20), cache.limit_bytes >> 20);
  if (!cache.problem.empty()) fmt::print("Kernels are kept only in memory: {}.\n", cache.problem);
  return exit_done;
}

}  // namespace crosswarp::cli
