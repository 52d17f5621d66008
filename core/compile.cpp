// Compiling for a named target, with no device.
#include <crosswarp/compile.hpp>

#include <fmt/core.h>

#include <array>

#include "core/source.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace {

using protocol::OpenclFlavour;
using protocol::TargetKind;

struct NamedTarget {
  std::string_view name;
  TargetKind kind;
  OpenclFlavour flavour;
  std::string_view architecture;
};

constexpr std::array<NamedTarget, 5> named_targets{{
    {"cpu", TargetKind::cpu, OpenclFlavour::local_memory, ""},
    {"ptx", TargetKind::ptx, OpenclFlavour::local_memory, "sm_80"},
    {"opencl", TargetKind::opencl, OpenclFlavour::local_memory, ""},
    {"opencl-amd", TargetKind::opencl, OpenclFlavour::amd, ""},
    {"opencl-nvidia", TargetKind::opencl, OpenclFlavour::nvidia, "sm_80"},
}};

constexpr DeviceLimits usual_limits{.max_threads = 1024, .max_block = {1024, 1024, 1024}};

protocol::Target target_for(const CompileTarget& wanted) {
  std::vector<std::string> names;
  for (const NamedTarget& named : named_targets) {
    names.emplace_back(named.name);
    if (named.name != wanted.name) continue;
    protocol::Target target{
        .kind = named.kind, .architecture = wanted.architecture, .flavour = named.flavour};
    if (target.architecture.empty()) {
      target.architecture = named.kind == TargetKind::cpu
                                ? Device::select("cpu").info().architecture
                                : std::string(named.architecture);
    }
    return target;
  }
  throw Error(ErrorCode::invalid_argument,
              fmt::format("there is no target '{}'; the targets are {}", wanted.name,
                          core::spell_list(names)));
}

Compilation compile(protocol::ParseRequest request, const CompileTarget& target,
                    Compiler compiler) {
  if (compiler == Compiler::vendor) {
    throw Error(ErrorCode::unsupported, "a vendor's compiler needs a device");
  }
  request.target = target_for(target);
  const core::ParsedSource source(std::move(request), "the target " + target.name);
  const std::vector<core::SourceKernel> kernels =
      target.kernel.empty() ? source.kernels() : std::vector{source.find_kernel(target.kernel)};

  Compilation compilation{.warnings = source.program().warnings};
  for (const core::SourceKernel& kernel : kernels) {
    std::optional<Dim3> block = target.block;
    if (!block && source.request().target.kind == TargetKind::opencl) {
      block = core::typical_block(kernel.signature, usual_limits.max_threads);
    }
    if (block) core::check_block(*block, kernel.signature, usual_limits, target.name);
    protocol::KernelCode built = source.build(kernel, block);
    compilation.kernels.push_back({kernel.signature.name, std::move(built.code),
                                   std::move(built.entry), std::move(built.remarks)});
  }
  return compilation;
}

}  // namespace

Compilation v0::compile_file(const std::string& path, const CompileTarget& target,
                             const CompileOptions& options) {
  return compile(core::request_for_file(path, options), target, options.compiler);
}

Compilation v0::compile_source(std::string_view source, const CompileTarget& target,
                               const CompileOptions& options) {
  return compile(core::request_for_text(source, options), target, options.compiler);
}

}  // namespace crosswarp
