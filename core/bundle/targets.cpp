// The table of targets, and the rules by which code serves a later device.
#include "core/bundle/targets.hpp"

#include <fmt/core.h>

#include <crosswarp/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <tuple>

#include "core/wording.hpp"

namespace crosswarp::core::bundle {
namespace {

using protocol::OpenclFlavour;
using protocol::Target;
using protocol::TargetKind;

struct KnownTarget {
  TargetKind kind;
  std::string_view architecture;
  OpenclFlavour flavour = OpenclFlavour::local_memory;
  bool is_default = true;
};

// An NVIDIA driver compiles PTX for any later GPU, so the defaults are the generations at which the
// device headers change: independent threads, tensor cores, asynchronous copies, and Hopper's.
constexpr KnownTarget known_targets[] = {
    {TargetKind::cpu, "x86-64"},
    {.kind = TargetKind::cpu, .architecture = "x86-64-v2", .is_default = false},
    {TargetKind::cpu, "x86-64-v3"},
    {TargetKind::cpu, "x86-64-v4"},
    {TargetKind::ptx, "sm_50"},
    {.kind = TargetKind::ptx, .architecture = "sm_60", .is_default = false},
    {.kind = TargetKind::ptx, .architecture = "sm_61", .is_default = false},
    {TargetKind::ptx, "sm_70"},
    {TargetKind::ptx, "sm_75"},
    {TargetKind::ptx, "sm_80"},
    {.kind = TargetKind::ptx, .architecture = "sm_86", .is_default = false},
    {.kind = TargetKind::ptx, .architecture = "sm_89", .is_default = false},
    {TargetKind::ptx, "sm_90"},
    {TargetKind::opencl, "", OpenclFlavour::local_memory},
    {TargetKind::opencl, "", OpenclFlavour::sub_groups},
    {TargetKind::opencl, "sm_70", OpenclFlavour::nvidia},
    {TargetKind::opencl, "sm_80", OpenclFlavour::nvidia},
    {TargetKind::opencl, "", OpenclFlavour::amd},
};

// In the order of their enumerations.
constexpr std::string_view kind_names[] = {"cpu", "ptx", "opencl"};
constexpr std::string_view flavour_names[] = {"opencl-local-memory", "opencl-sub-groups",
                                              "opencl-nvidia", "opencl-amd"};

Target target_of(const KnownTarget& known) {
  return {.kind = known.kind,
          .architecture = std::string(known.architecture),
          .flavour = known.flavour};
}

bool is_named(const KnownTarget& known, std::string_view name) {
  if (name == "cuda") name = "ptx";
  return name == name_of(target_of(known)) ||
         (known.is_default && name == kind_names[static_cast<int>(known.kind)]);
}

[[noreturn]] void refuse_target(const std::string& name) {
  std::vector<std::string> names(std::begin(kind_names), std::end(kind_names));
  for (const KnownTarget& known : known_targets) names.push_back(name_of(target_of(known)));
  names.erase(std::unique(names.begin(), names.end()), names.end());
  throw Error(ErrorCode::invalid_argument,
              fmt::format("there is no target '{}'; the targets are {}", name, spell_list(names)));
}

}  // namespace

std::vector<Target> targets_named(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto has_name = [&](const KnownTarget& known) { return is_named(known, name); };
    if (std::ranges::none_of(known_targets, has_name)) refuse_target(name);
  }
  std::vector<Target> targets;
  for (const KnownTarget& known : known_targets) {
    const auto is_its_name = [&](const std::string& name) { return is_named(known, name); };
    if (names.empty() ? known.is_default : std::ranges::any_of(names, is_its_name)) {
      targets.push_back(target_of(known));
    }
  }
  return targets;
}

std::string name_of(const Target& target) {
  if (target.kind != TargetKind::opencl) return target.architecture;
  return std::string(flavour_names[static_cast<int>(target.flavour)]);
}

std::string describe(const Target& target) {
  if (target.thread_at_a_time) return target.checks ? "the checker" : "the thread executor";
  const bool names_more = target.flavour == OpenclFlavour::nvidia;
  return name_of(target) + (names_more ? " for " + target.architecture : "");
}

unsigned generation_of(const Target& target) {
  const std::size_t mark = target.architecture.find_last_of("v_");
  if (mark == std::string::npos) return 0;
  return static_cast<unsigned>(std::strtoul(&target.architecture[mark + 1], nullptr, 10));
}

bool serves(const Target& built, const Target& device) {
  if (built.kind != device.kind || device.thread_at_a_time) return false;
  if (built.flavour != OpenclFlavour::local_memory && built.flavour != device.flavour) return false;
  if ((built.fp64 && !device.fp64) || (built.int64_atomics && !device.int64_atomics)) return false;
  if (device.ptx_version != 0 && built.ptx_version > device.ptx_version) return false;
  // No later GPU has the instructions of sm_90a.
  return built.architecture.ends_with('a') ? generation_of(built) == generation_of(device)
                                           : generation_of(built) <= generation_of(device);
}

bool is_better(const Target& first, const Target& second) {
  const auto merit = [](const Target& target) {
    return std::tuple(target.flavour, generation_of(target), target.fp64, target.int64_atomics);
  };
  return merit(first) > merit(second);
}

}  // namespace crosswarp::core::bundle
