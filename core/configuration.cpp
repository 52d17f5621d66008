// Keeping the process's settings.
#include "core/configuration.hpp"

#include <crosswarp/error.hpp>

#include <atomic>
#include <charconv>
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

std::optional<std::uint32_t> environment_number(const char* name) {
  const std::optional<std::string> text = core::environment(name);
  if (!text) return std::nullopt;
  std::uint32_t number = 0;
  const char* const last = text->data() + text->size();
  const auto [end, error] = std::from_chars(text->data(), last, number);
  if (error == std::errc() && end == last) return number;
  throw Error(ErrorCode::invalid_argument,
              std::string(name) + " takes a whole number below 2^32, but is '" + *text + "'");
}

}  // namespace

void v0::configure(const Configuration& values) {
  const std::lock_guard lock(settings().mutex);
  settings().values = values;
  ++settings().version;
}

std::uint64_t core::configuration_version() { return settings().version; }

std::string_view v0::version() { return CROSSWARP_VERSION; }

std::optional<std::string> core::environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Configuration v0::configuration() {
  const std::lock_guard lock(settings().mutex);
  Configuration values = settings().values;
  if (!values.device) values.device = core::environment("CROSSWARP_DEVICE");
  if (!values.cache_dir) values.cache_dir = core::environment("CROSSWARP_CACHE_DIR");
  if (!values.compiler) values.compiler = core::environment("CROSSWARP_CC");
  if (!values.trace) values.trace = core::environment("CROSSWARP_TRACE");
  if (!values.cache_mib) values.cache_mib = environment_number("CROSSWARP_CACHE_MIB");
  if (!values.compile_seconds)
    values.compile_seconds = environment_number("CROSSWARP_COMPILE_SECONDS");
  if (!values.compile_mib) values.compile_mib = environment_number("CROSSWARP_COMPILE_MIB");
  return values;
}

}  // namespace crosswarp
