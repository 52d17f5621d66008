// Program::from_bundle: choosing the bundle, and in it the code for a device.
#include "core/bundle/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/access.hpp"
#include "core/bundle/format.hpp"
#include "core/bundle/registry.hpp"
#include "core/bundle/state.hpp"
#include "core/bundle/targets.hpp"
#include "core/device_state.hpp"
#include "core/program_state.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core::bundle {
namespace {

/// What would give a device code, to follow the list of what there is.
std::string advice_for(const protocol::Target& device, const std::vector<const Part*>& parts) {
  if (device.thread_at_a_time) return "that needs crosswarp-cc and the source";
  for (const Part* part : parts) {
    protocol::Target able = device;
    able.ptx_version = 0;
    if (serves(part->target, able)) {
      return fmt::format("the driver must be updated to read PTX {}.{}",
                         part->target.ptx_version / 10, part->target.ptx_version % 10);
    }
    able.fp64 = able.int64_atomics = true;
    if (serves(part->target, able)) {
      return device.fp64 ? "the source needs 64-bit atomics" : "the source needs double precision";
    }
  }
  constexpr std::string_view names[] = {"cpu", "ptx", "opencl"};
  return fmt::format("add {} to the TARGETS of crosswarp_embed",
                     names[static_cast<int>(device.kind)]);
}

[[noreturn]] void refuse_device(DeviceState& device, std::string_view name,
                                const std::vector<const Part*>& parts) {
  std::set<std::string> targets;
  for (const Part* part : parts) targets.insert(name_of(part->target));
  throw Error(ErrorCode::unsupported,
              fmt::format("{} is bundled for {}, but {} needs code for {}; {}", name,
                          spell_list(std::vector(targets.begin(), targets.end())), device.title(),
                          describe(device.target()), advice_for(device.target(), parts)));
}

Program open_program(const Device& device, const BundleState& bundle, std::string_view name) {
  DeviceState& state = Access::state(device);
  const std::vector<const Part*> sources = bundle.parts(PartKind::source, name);
  protocol::ParseRequest source;
  if (!sources.empty()) source = unpack_source(*sources.front(), bundle.title());

  if (const Part* part = bundle.best_part(PartKind::program, name, state.target())) {
    return load_program(device, bundle, *part, std::move(source));
  }
  if (sources.empty() || relies_on_bundles()) {
    refuse_device(state, name, bundle.parts(PartKind::program, name));
  }
  return Access::handle<Program>(
      ProgramState::create(state, std::move(source), Compiler::crosswarp));
}

}  // namespace

Program load_program(const Device& device, const BundleState& bundle, const Part& part,
                     protocol::ParseRequest source) {
  auto module = std::make_shared<const Module>(unpack_module(part, bundle.title()));
  if (source.name.empty()) source.name = module->name;
  if (!module->standalone_source.empty()) source.dialect = protocol::Dialect::opencl;
  source.fast_math = module->fast_math;
  source.debug = module->debug;
  return Access::handle<Program>(ProgramState::create(Access::state(device), std::move(source),
                                                      Compiler::crosswarp, std::move(module)));
}

}  // namespace core::bundle

Program Program::from_bundle(const Device& device, std::string_view name) {
  const core::BundleState* found = nullptr;
  std::vector<std::string> names;
  for (const core::BundleState* bundle : core::bundle::added_bundles()) {
    for (std::string& known : bundle->program_names()) {
      if (known == name && std::exchange(found, bundle) != nullptr) {
        throw Error(ErrorCode::invalid_argument,
                    fmt::format("two bundles have a program '{}'; give one of them a PREFIX in "
                                "crosswarp_embed",
                                name));
      }
      names.push_back(std::move(known));
    }
  }
  if (found != nullptr) return core::bundle::open_program(device, *found, name);
  throw Error(ErrorCode::not_found,
              fmt::format("no bundle has a program '{}'; {}", name,
                          names.empty() ? "name its file in crosswarp_embed"
                                        : "there are " + core::spell_list(names)));
}

Program Program::from_bundle(const Device& device, const Bundle& bundle, std::string_view name) {
  const core::BundleState& state = core::Access::state(bundle, "bundle");
  const std::vector<std::string> names = state.program_names();
  if (name.empty() && names.size() == 1) name = names.front();
  if (std::ranges::find(names, name) == names.end()) {
    throw Error(ErrorCode::not_found, fmt::format("{} has no program '{}'; its programs are {}",
                                                  state.title(), name, core::spell_list(names)));
  }
  core::bundle::keep_self_tests(state);
  return core::bundle::open_program(device, state, name);
}

}  // namespace crosswarp
