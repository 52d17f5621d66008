// The library's operations as a bundle names them: compiling their kernels, and finding them again.
#include "kernels/bundled.hpp"

#include <fmt/core.h>

#include <crosswarp/bundle.hpp>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "core/access.hpp"
#include "core/bundle/programs.hpp"
#include "core/bundle/registry.hpp"
#include "core/bundle/state.hpp"
#include "core/bundle/targets.hpp"
#include "core/bundle/writer.hpp"
#include "core/device_state.hpp"
#include "core/hash.hpp"
#include "core/source.hpp"
#include "core/wording.hpp"
#include "kernels/sources.hpp"

namespace crosswarp::kernels {
namespace {

using protocol::OpenclFlavour;
using protocol::Target;
using protocol::TargetKind;

// In the order of Scalar.
constexpr std::string_view scalar_codes[] = {"",    "bool", "i8",  "u8",  "i16",  "u16", "i32",
                                             "u32", "i64",  "u64", "f16", "bf16", "f32", "f64"};

struct BundledOperation {
  std::string_view name;
  void (*add_instances)(Instances&, Scalar);
  std::string_view types;
  std::string_view default_types{};
};

constexpr std::string_view wide_types = "f32 f64 i32 u32 i64 u64";
constexpr std::string_view every_type = "f32 f64 f16 bf16 i8 u8 i16 u16 i32 u32 i64 u64";

constexpr BundledOperation bundled_operations[] = {
    {"gemm", add_gemm_instances, "f32 f64 f16 bf16 i8", "f32 f64"},
    {"gemv", add_gemv_instances, "f32 f64"},
    {"reduce", add_reduce_instances, "f32 f64 i32 i64", "f32 f64 i32 i64"},
    {"reduce_lines", add_line_instances, "f32 f64 i32 i64", "f32"},
    {"scan", add_scan_instances, wide_types},
    {"sort", add_sort_instances, wide_types},
    {"sort_pairs", add_sort_pairs_instances, wide_types},
    {"histogram", add_histogram_instances, "f32 f64 i8 u8 i16 u16 i32 u32"},
    {"transpose", add_transpose_instances, every_type},
    {"random", add_random_instances, every_type},
};

/// An operation on one type.
struct LibraryEntry {
  std::string name;  ///< "gemm:f32"
  const BundledOperation* operation;
  Scalar scalar;
  bool is_default;

  bool goes_by(std::string_view word) const {
    return word == name || word == operation->name || word == "all" ||
           (word == "default" && is_default);
  }

  Instances instances() const {
    Instances all;
    operation->add_instances(all, scalar);
    return all;
  }
};

std::vector<LibraryEntry> library_entries() {
  std::vector<LibraryEntry> entries;
  for (const BundledOperation& operation : bundled_operations) {
    for (std::size_t index = 1; index < std::size(scalar_codes); ++index) {
      const auto is_among = [&](std::string_view types) {
        return fmt::format(" {} ", types).find(fmt::format(" {} ", scalar_codes[index])) !=
               std::string::npos;
      };
      if (!is_among(operation.types)) continue;
      entries.push_back({fmt::format("{}:{}", operation.name, scalar_codes[index]), &operation,
                         static_cast<Scalar>(index), is_among(operation.default_types)});
    }
  }
  return entries;
}

[[noreturn]] void refuse_library_word(const std::string& word) {
  std::vector<std::string> names{"default", "all", "none"};
  for (const BundledOperation& operation : bundled_operations) {
    if (word.starts_with(fmt::format("{}:", operation.name))) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("the library has no '{}'; the types of {} are {}", word,
                              operation.name, operation.types));
    }
    names.emplace_back(operation.name);
  }
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the library has no '{}'; name {}, or one type, as in gemm:f32", word,
                          core::spell_list(names)));
}

std::vector<LibraryEntry> entries_named(std::vector<std::string> words) {
  if (words.empty()) words = {"default"};
  std::vector<LibraryEntry> entries = library_entries();
  for (const std::string& word : words) {
    const auto is_named = [&](const LibraryEntry& entry) { return entry.goes_by(word); };
    if (word != "none" && std::ranges::none_of(entries, is_named)) refuse_library_word(word);
  }
  std::erase_if(entries, [&](const LibraryEntry& entry) {
    return std::ranges::none_of(words, [&](const auto& word) { return entry.goes_by(word); });
  });
  return entries;
}

std::string spelling_of(const Instance& instance) {
  return fmt::format("{}<{}>", instance.name, instance.arguments);
}

/// Whether a device that takes code for `target` may launch the instance.
bool may_launch(const Target& target, const Instance& instance) {
  const unsigned generation = core::bundle::generation_of(target);
  switch (instance.device) {
    case DeviceClass::vector_cpu:
      return target.kind == TargetKind::cpu && instance.for_wide_vectors != (generation < 4);
    case DeviceClass::scalar_cpu:
      return target.kind == TargetKind::opencl && (target.flavour == OpenclFlavour::local_memory ||
                                                   target.flavour == OpenclFlavour::sub_groups);
    case DeviceClass::gpu: break;
  }
  if (target.kind == TargetKind::cpu) return false;
  if (instance.architecture.empty()) return true;
  if (instance.architecture.ends_with('a') && target.kind != TargetKind::ptx) return false;
  return generation >=
         core::bundle::generation_of({.architecture = std::string(instance.architecture)});
}

/// `targets` has older architectures first.
std::vector<Target> targets_for(const Instance& instance, std::span<const Target> targets) {
  std::vector<Target> chosen;
  for (const Target& target : targets) {
    if (!may_launch(target, instance)) continue;
    // A driver fits PTX to its GPU, and a lone thread has no use for a flavour's warps.
    const auto does_as_well = [&](const Target& earlier) {
      if (instance.device == DeviceClass::scalar_cpu) return true;
      return earlier.kind == target.kind && earlier.flavour == target.flavour &&
             target.kind != TargetKind::cpu && !instance.follows_architecture;
    };
    if (std::ranges::none_of(chosen, does_as_well)) chosen.push_back(target);
  }
  return chosen;
}

const std::string& library_digest() {
  // Never destroyed: a static destructor may yet call the library.
  static const auto* const digest = new std::string(core::digest_of(all_embedded_text()));
  return *digest;
}

core::bundle::Library library_for(const BundleOptions& options) {
  const std::vector<Target> targets = core::bundle::targets_named(options.targets);
  core::bundle::Library library{.digest = library_digest()};
  std::set<std::pair<std::string, std::string>> seen;
  for (const LibraryEntry& entry : entries_named(options.library)) {
    library.names.push_back(entry.name);
    for (const Instance& instance : entry.instances()) {
      const auto [text, how] = embedded_source(instance.family, instance.name, instance.headers);
      protocol::ParseRequest request = core::request_for_text(text, how);
      request.instance = spelling_of(instance);
      for (const Target& target : targets_for(instance, targets)) {
        if (!seen.emplace(request.instance, core::bundle::describe(target)).second) continue;
        request.target = target;
        library.kernels.push_back({request, instance.block, entry.scalar == Scalar::f64});
      }
    }
  }
  return library;
}

bool has_current_library(const core::BundleState& bundle) {
  return bundle.contents().library.empty() || bundle.contents().library_digest == library_digest();
}

struct BundledPart {
  const core::BundleState* bundle = nullptr;
  const core::bundle::Part* part = nullptr;
};

BundledPart find_part(const Device& device, std::string_view instance) {
  BundledPart best;
  for (const core::BundleState* bundle : core::bundle::added_bundles()) {
    if (!has_current_library(*bundle)) continue;
    const core::bundle::Part* part = bundle->best_part(core::bundle::PartKind::library, instance,
                                                       core::Access::state(device).target());
    if (part == nullptr) continue;
    if (best.part == nullptr || core::bundle::is_better(part->target, best.part->target)) {
      best = {bundle, part};
    }
  }
  return best;
}

/// What would bring the instance into a bundle.
std::string advice_on(const Device& device, const std::string& instance) {
  // A launcher may have asked for an instance that is not listed, which then differs in its tile.
  const auto likeness = [&](const LibraryEntry& entry) {
    std::size_t most = 0;
    for (const Instance& listed : entry.instances()) {
      const std::string spelling = spelling_of(listed);
      const auto end = std::ranges::mismatch(spelling, instance).in1;
      most = std::max(most, static_cast<std::size_t>(end - spelling.begin()));
    }
    return most;
  };
  const std::vector<LibraryEntry> entries = library_entries();
  std::vector<std::size_t> likenesses;
  for (const LibraryEntry& entry : entries) likenesses.push_back(likeness(entry));

  std::vector<std::string> names;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (likenesses[i] == std::ranges::max(likenesses)) names.push_back(entries[i].name);
  }
  std::string advice =
      fmt::format("add {} to the LIBRARY of crosswarp_embed", core::spell_list(names, " or "));
  for (const core::BundleState* bundle : core::bundle::added_bundles()) {
    const core::bundle::Contents& contents = bundle->contents();
    const auto name = std::ranges::find_first_of(names, contents.library);
    if (name == names.end()) continue;
    if (!has_current_library(*bundle)) {
      return fmt::format(
          "{} was bundled from the other kernels of Crosswarp {}, so bundle it again", *name,
          contents.release);
    }
    advice = fmt::format("{} is bundled, but its TARGETS gave no such code for {}", *name,
                         core::bundle::describe(core::Access::state(device).target()));
  }
  return advice;
}

}  // namespace

bool only_bundled() { return core::bundle::relies_on_bundles(); }

bool is_bundled(const Device& device, std::string_view instance) {
  return find_part(device, instance).part != nullptr;
}

Kernel make_instance(const Device& device, std::string_view family, std::string_view name,
                     const std::string& instance, std::map<std::string, std::string> headers) {
  if (const auto [bundle, part] = find_part(device, instance); part != nullptr) {
    return core::bundle::load_program(device, *bundle, *part).kernel(instance);
  }
  if (only_bundled()) {
    throw Error(ErrorCode::not_found,
                fmt::format("no bundle has the library's {} for {}, and there is no crosswarp-cc "
                            "to compile it; {}",
                            instance, device.id(), advice_on(device, instance)));
  }
  return embedded_program(device, family, name, std::move(headers)).kernel(instance);
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

BundleCompilation compile_bundle(const std::vector<std::string>& paths,
                                 const BundleOptions& options) {
  return core::bundle::write_bundle(paths, options, kernels::library_for(options));
}

BundleInfo Bundle::info() const {
  const core::BundleState& state = core::Access::state(*this, "bundle");
  BundleInfo info = state.info();
  info.library_is_current = kernels::has_current_library(state);
  return info;
}

}  // namespace crosswarp::inline v0
