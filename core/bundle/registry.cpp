// Embedded bundles arrive before `main`, where nothing could catch an error, so they wait unopened.
#include "core/bundle/registry.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/access.hpp"
#include "core/bundle/format.hpp"
#include "core/bundle/state.hpp"
#include "core/bundle/targets.hpp"
#include "core/compiler_location.hpp"
#include "core/configuration.hpp"
#include "core/process.hpp"

namespace crosswarp {
namespace core::bundle {
namespace {

struct Registry {
  // These need the lock.
  void keep_self_tests(const BundleState& bundle) {
    for (const Part& part : bundle.contents().parts) {
      if (part.kind == PartKind::self_test) self_tests.emplace(describe(part.target), part);
    }
  }

  void add(std::shared_ptr<const BundleState> bundle) {
    const auto is_same = [&](const auto& known) { return known->bytes() == bundle->bytes(); };
    if (std::ranges::any_of(bundles, is_same)) return;
    keep_self_tests(*bundle);
    bundles.push_back(std::move(bundle));
  }

  void open_embedded() {
    for (; !unopened.empty(); unopened.pop_back()) {
      add(std::make_shared<BundleState>(unopened.back(), "an embedded bundle"));
    }
  }

  std::atomic<bool> has_any = false;
  std::mutex mutex;
  std::vector<std::string> unopened;
  std::vector<std::shared_ptr<const BundleState>> bundles;
  std::map<std::string, Part> self_tests;
  std::uint64_t compiler_sought_at = 0;  ///< A configuration_version().
  bool has_compiler = false;
};

Registry& the_registry() {
  static const Immortal<Registry> registry;
  return *registry;
}

bool finds_compiler() {
  try {
    find_compiler();
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::compiler_unavailable) throw;
    return false;
  }
}

}  // namespace

std::vector<const BundleState*> added_bundles() {
  Registry& registry = the_registry();
  if (!registry.has_any) return {};
  refuse_forked_child();
  const std::lock_guard lock(registry.mutex);
  registry.open_embedded();
  std::vector<const BundleState*> bundles;
  for (const auto& bundle : registry.bundles) bundles.push_back(bundle.get());
  return bundles;
}

bool relies_on_bundles() {
  Registry& registry = the_registry();
  if (!registry.has_any) return false;
  refuse_forked_child();
  const std::lock_guard lock(registry.mutex);
  if (const std::uint64_t now = configuration_version(); registry.compiler_sought_at != now) {
    registry.has_compiler = finds_compiler();
    registry.compiler_sought_at = now;
  }
  return !registry.has_compiler;
}

void keep_self_tests(const BundleState& bundle) {
  Registry& registry = the_registry();
  refuse_forked_child();
  const std::lock_guard lock(registry.mutex);
  registry.keep_self_tests(bundle);
  registry.has_any = true;
}

std::optional<protocol::KernelCode> bundled_self_test(const protocol::Target& target) {
  Registry& registry = the_registry();
  const std::lock_guard lock(registry.mutex);
  registry.open_embedded();
  for (const auto& [name, part] : registry.self_tests) {
    if (part.target.flavour != target.flavour || !serves(part.target, target)) continue;
    const Module module = unpack_module(part, "a bundle");
    if (module.kernels.size() == 1 && module.kernels[0].forms.size() == 1) {
      return module.kernels[0].forms[0].code;
    }
  }
  return std::nullopt;
}

}  // namespace core::bundle

void v0::add_bundle(const Bundle& bundle) {
  core::Access::state(bundle, "bundle");
  auto& registry = core::bundle::the_registry();
  core::refuse_forked_child();
  const std::lock_guard lock(registry.mutex);
  registry.add(core::Access::owner(bundle));
  registry.has_any = true;
}

void v0::detail::embed_bundle(const char* bytes, std::size_t size) noexcept {
  auto& registry = core::bundle::the_registry();
  const std::lock_guard lock(registry.mutex);
  // A copy, since they may lie in a shared library that is later closed.
  registry.unopened.emplace_back(bytes, size);
  registry.has_any = true;
}

}  // namespace crosswarp
