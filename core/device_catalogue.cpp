// The devices of this machine: listing them, and choosing one.
//
// A backend's driver is loaded only when a list or a choice needs it.
#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/access.hpp"
#include "core/configuration.hpp"
#include "core/device_spec.hpp"
#include "core/device_state.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

/// What one backend offers.
struct Offer {
  std::map<std::size_t, DeviceState*> devices;  ///< By index, without options.
  std::string problem;                          ///< Why there are none, or not all.
};

void check_tuning(const std::string& value) {
  const std::vector<std::string> classes{"gpu", "vector_cpu", "scalar_cpu"};
  if (std::ranges::count(classes, value) != 0) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the device option 'tuning' is one of {}, but got '{}'",
                          spell_list(classes), value));
}

class Catalogue {
 public:
  static Catalogue& instance() {
    refuse_forked_child();
    static const Immortal<Catalogue> catalogue;
    return *catalogue;
  }

  const Offer& offer(const backend::Backend& backend) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = offers_.try_emplace(backend.name);
    if (is_new) discover(backend, entry->second);
    return entry->second;
  }

  DeviceState& open(const backend::Backend& backend, std::size_t index,
                    const backend::Options& options) {
    const std::lock_guard lock(mutex_);
    const std::string id = fmt::format("{}:{}{}", backend.name, index, spell_options(options));
    if (const auto found = devices_.find(id); found != devices_.end()) return *found->second;
    // This one option is the library's, and every backend takes it.
    backend::Options own = options;
    const auto tuning = own.extract("tuning");
    if (tuning) check_tuning(tuning.mapped());
    std::unique_ptr<backend::Device> device = backend.open(index, own);
    if (tuning) device->info.tuning = tuning.mapped();
    return add(backend, id, std::move(device));
  }

  DeviceState& borrow(const backend::Backend& backend, NativeDevice native) {
    const std::lock_guard lock(mutex_);
    const std::pair key(native.context, native.device);
    if (const auto found = borrowed_.find(key); found != borrowed_.end()) return *found->second;
    const std::string id = fmt::format("{}:borrowed{}", backend.name, borrowed_.size());
    return *(borrowed_[key] = &add(backend, id, backend.borrow(native)));
  }

 private:
  void discover(const backend::Backend& backend, Offer& offer) {
    watch_process(settle_all);
    const KeptSignalHandlers handlers;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const Error& error) {
        offer.problem = error.what();
      }
    };
    std::size_t count = 0;
    attempt([&] { count = backend.count_devices(); });
    for (std::size_t index = 0; index < count; ++index) {
      attempt([&] { offer.devices.emplace(index, &open(backend, index, {})); });
    }
    if (offer.devices.empty() && offer.problem.empty()) offer.problem = "it has no device";
  }

  DeviceState& add(const backend::Backend& backend, const std::string& id,
                   std::unique_ptr<backend::Device> device) {
    watch_process(settle_all);
    device->info.id = id;
    device->info.backend = backend.name;
    return *(devices_[id] = std::make_unique<DeviceState>(std::move(device)));
  }

  static void settle_all() {
    Catalogue& catalogue = instance();
    const std::lock_guard lock(catalogue.mutex_);
    for (const auto& [id, device] : catalogue.devices_) device->settle_queues();
  }

  std::recursive_mutex mutex_;
  std::map<std::string_view, Offer> offers_;
  std::map<std::string, std::unique_ptr<DeviceState>> devices_;  // By id.
  std::map<std::pair<void*, void*>, DeviceState*> borrowed_;
};

const backend::Backend* find_backend(std::string_view name) {
  const auto found = std::ranges::find(backend::registry(), name, &backend::Backend::name);
  return found == backend::registry().end() ? nullptr : &*found;
}

/// The first of the backend's devices that match: GPUs, then those that match by their platform, so
/// that opencl:intel is not PoCL on an Intel CPU, then the rest.
DeviceState* match(const backend::Backend& backend, const DeviceSpec& spec) {
  Catalogue& catalogue = Catalogue::instance();
  const auto rank_of = [&](const DeviceInfo& info) {
    return info.kind == DeviceKind::gpu ? 0 : spec.names_platform(info) ? 1 : 2;
  };
  for (int rank = 0; rank <= (spec.family == "gpu" ? 0 : 2); ++rank) {
    for (const auto& [index, device] : catalogue.offer(backend).devices) {
      if (rank_of(device->info()) != rank || !spec.selects(index, device->info())) continue;
      return &catalogue.open(backend, index, spec.options);
    }
  }
  return nullptr;
}

std::string reason_for_no_match(const DeviceSpec& spec) {
  if (const backend::Backend* backend = find_backend(spec.family)) {
    const std::string& problem = Catalogue::instance().offer(*backend).problem;
    if (!problem.empty()) return fmt::format("{} is unavailable: {}", spec.family, problem);
    return fmt::format("{} has no device '{}'", spec.family, spec.selector);
  }
  return spec.selector.empty() ? "there is no GPU" : fmt::format("no GPU is '{}'", spec.selector);
}

[[noreturn]] void refuse(std::string_view text, std::string_view reason) {
  std::vector<std::string> titles;
  for (const Device& device : devices()) titles.push_back(Access::state(device).title());
  throw Error(ErrorCode::device_not_found,
              fmt::format("no device matches '{}': {}. The devices are {}", text, reason,
                          spell_list(titles)));
}

/// A misspelt backend must not quietly pass the choice on to the next in the list.
void check_families(std::string_view text, std::span<const DeviceSpec> specs) {
  std::vector<std::string> families;
  for (const backend::Backend& backend : backend::registry()) families.emplace_back(backend.name);
  families.emplace_back("gpu");
  for (const DeviceSpec& spec : specs) {
    if (std::ranges::count(families, spec.family) != 0) continue;
    refuse(text, fmt::format("'{}' is none of {}", spec.family, spell_list(families)));
  }
}

DeviceState& select(std::string_view text) {
  const std::vector<DeviceSpec> specs = parse_device_specs(text);
  check_families(text, specs);
  for (const DeviceSpec& spec : specs) {
    for (const backend::Backend& backend : backend::registry()) {
      if (spec.family != backend.name && spec.family != "gpu") continue;
      if (DeviceState* device = match(backend, spec)) return *device;
    }
  }
  std::vector<std::string> reasons;
  for (const DeviceSpec& spec : specs) reasons.push_back(reason_for_no_match(spec));
  refuse(text, spell_list(reasons, "; "));
}

}  // namespace
}  // namespace core

Device Device::select(std::string_view spec) {
  core::refuse_forked_child();
  const std::string text(spec.empty() ? configuration().device.value_or("") : spec);
  return Device(&core::select(text.empty() ? "gpu,cpu" : text));
}

Device Device::borrow(std::string_view backend, NativeDevice native) {
  const backend::Backend* found = core::find_backend(backend);
  if (found == nullptr || found->borrow == nullptr) {
    throw Error(ErrorCode::unsupported,
                fmt::format("there is no backend '{}' that can borrow a context", backend));
  }
  if (native.context == nullptr || native.device == nullptr) {
    throw Error(ErrorCode::invalid_argument, "Device::borrow: the context or the device is null");
  }
  return Device(&core::Catalogue::instance().borrow(*found, native));
}

std::vector<Device> v0::devices() {
  std::vector<Device> all;
  for (const backend::Backend& backend : backend::registry()) {
    if (!backend.is_listed) continue;
    for (const auto& [index, device] : core::Catalogue::instance().offer(backend).devices) {
      all.push_back(core::Access::handle(*device));
    }
  }
  return all;
}

std::vector<UnavailableBackend> v0::unavailable_backends() {
  std::vector<UnavailableBackend> all;
  for (const backend::Backend& backend : backend::registry()) {
    const core::Offer& offer = core::Catalogue::instance().offer(backend);
    if (offer.devices.empty()) all.push_back({std::string(backend.name), offer.problem});
  }
  return all;
}

}  // namespace crosswarp
