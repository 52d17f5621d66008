// Opening bundles, and looking inside them.
#include "core/bundle/state.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "core/access.hpp"
#include "core/bundle/format.hpp"
#include "core/bundle/targets.hpp"
#include "core/files.hpp"

namespace crosswarp {
namespace core {
namespace {

using bundle::Part;
using bundle::PartKind;

template <typename T>
void add_once(std::vector<T>& list, const T& value) {
  if (std::ranges::find(list, value) == list.end()) list.push_back(value);
}

void add_kernels(BundledProgram& program, const bundle::Module& module) {
  for (const bundle::KernelForms& kernel : module.kernels) {
    auto listed = std::ranges::find(program.kernels, kernel.signature.name, &BundledKernel::name);
    if (listed == program.kernels.end()) {
      listed = program.kernels.insert(listed, {kernel.signature.name, {}});
    }
    for (const auto& [block, code] : kernel.forms) {
      if (block) add_once(listed->blocks, {(*block)[0], (*block)[1], (*block)[2]});
    }
  }
}

}  // namespace

BundleState::BundleState(std::string bytes, std::string title)
    : bytes_(std::move(bytes)),
      title_(std::move(title)),
      contents_(bundle::decode(bytes_, title_)) {
  for (const Part& part : contents_.parts) parts_by_name_.emplace(part.name, &part);
}

std::vector<std::string> BundleState::program_names() const {
  std::vector<std::string> names;
  for (const Part& part : contents_.parts) {
    if (part.kind == PartKind::program) add_once(names, part.name);
  }
  return names;
}

std::vector<const Part*> BundleState::parts(PartKind kind, std::string_view name) const {
  std::vector<const Part*> found;
  for (auto [entry, end] = parts_by_name_.equal_range(name); entry != end; ++entry) {
    if (entry->second->kind == kind) found.push_back(entry->second);
  }
  return found;
}

const Part* BundleState::best_part(PartKind kind, std::string_view name,
                                   const protocol::Target& device) const {
  const Part* best = nullptr;
  for (const Part* part : parts(kind, name)) {
    if (!bundle::serves(part->target, device)) continue;
    if (best == nullptr || bundle::is_better(part->target, best->target)) best = part;
  }
  return best;
}

BundleInfo BundleState::info() const {
  // Only one version of each has been, and decoding has checked them.
  static_assert(bundle::format_version == 1 && bundle::abi_version == 1);
  BundleInfo info{.format_version = bundle::format_version,
                  .abi_version = bundle::abi_version,
                  .release = contents_.release,
                  .library = contents_.library};
  for (const std::string& name : program_names()) {
    BundledProgram& program = info.programs.emplace_back();
    program.name = name;
    program.has_source = !parts(PartKind::source, name).empty();
    for (const Part* part : parts(PartKind::program, name)) {
      add_once(program.targets, bundle::name_of(part->target));
      add_kernels(program, bundle::unpack_module(*part, title_));
    }
  }
  return info;
}

}  // namespace core

Bundle Bundle::from_file(const std::string& path) {
  const core::File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::optional<std::string> bytes =
      file.descriptor() < 0 ? std::nullopt : file.read_all(core::bundle::most_bundle_bytes);
  if (!bytes) {
    throw Error(ErrorCode::file_error,
                fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  return core::Access::handle<Bundle>(std::make_shared<core::BundleState>(std::move(*bytes), path));
}

Bundle Bundle::from_bytes(std::span<const std::byte> bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return core::Access::handle<Bundle>(
      std::make_shared<core::BundleState>(std::string(text), "the bundle"));
}

std::span<const std::byte> Bundle::bytes() const {
  return std::as_bytes(std::span(core::Access::state(*this, "bundle").bytes()));
}

}  // namespace crosswarp
