// Keeping the process's settings.
#include "core/configuration.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "core/process.hpp"

namespace crosswarp {
namespace {

struct Settings {
  std::mutex mutex;
  Configuration values;
  std::atomic<std::uint64_t> version = 1;
};

Settings& settings() {
  static const core::Immortal<Settings> instance;
  return *instance;
}

}  // namespace

void v0::configure(const Configuration& configuration) {
  const std::lock_guard lock(settings().mutex);
  settings().values = configuration;
  ++settings().version;
}

std::uint64_t core::configuration_version() { return settings().version; }

std::string_view v0::version() { return CROSSWARP_VERSION; }

std::optional<std::string> core::environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Configuration core::configuration() {
  const std::lock_guard lock(settings().mutex);
  Configuration values = settings().values;
  if (!values.device) values.device = environment("CROSSWARP_DEVICE");
  if (!values.cache_dir) values.cache_dir = environment("CROSSWARP_CACHE_DIR");
  if (!values.compiler) values.compiler = environment("CROSSWARP_CC");
  return values;
}

}  // namespace crosswarp
