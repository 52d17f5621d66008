// Lists the conformance suite's kernels from its catalogue, and the library's from its tuning.
#include "tests/compiler/every_kernel.hpp"

#include <fmt/core.h>

#include "embedded/library_kernels.hpp"
#include "kernels/gemm/tuning.hpp"
#include "kernels/reduce/tuning.hpp"
#include "kernels/transpose/tuning.hpp"
#include "tests/compiler/compile_source.hpp"
#include "tests/conformance/kernels/catalogue.hpp"

namespace crosswarp::tests {
namespace {

void add_builds(const conformance::KernelFile& file, const protocol::ParseRequest& request,
                std::vector<NamedBuild>& builds) {
  const protocol::ParsedProgram program = parsed(request);
  for (const protocol::KernelSignature& kernel : program.kernels) {
    const std::string& name = request.instance.empty() ? kernel.name : request.instance;
    if (file.refused.contains(name)) continue;
    for (const auto& block : file.blocks_of(name)) {
      builds.push_back({file.name + ": " + name,
                        {.ir = program.ir,
                         .symbol = kernel.symbol,
                         .block = kernel.required_block.value_or(block),
                         .target = request.target}});
    }
  }
}

NamedBuild library_build(const protocol::Target& target, std::string_view family,
                         std::string_view name, const std::string& arguments, std::uint32_t x,
                         std::uint32_t y = 1) {
  protocol::ParseRequest request{.name = fmt::format("{}/{}.cu", family, name),
                                 .instance = fmt::format("{}<{}>", name, arguments),
                                 .target = target};
  request.source = embedded::library_kernels().at(request.name);
  for (const auto& [path, text] : embedded::library_kernels()) request.headers.emplace(path, text);
  return {request.instance, build_request(request, {{x, y, 1}})};
}

}  // namespace

std::vector<NamedBuild> conformance_builds(const protocol::Target& target) {
  std::vector<NamedBuild> builds;
  for (const conformance::KernelFile& file : conformance::kernel_files()) {
    const bool is_opencl = file.name.ends_with(".cl");
    if (is_opencl && target.kind == protocol::TargetKind::opencl) continue;
    protocol::ParseRequest request{
        .source = std::string(file.source),
        .name = file.name,
        .dialect = is_opencl ? protocol::Dialect::opencl : protocol::Dialect::cuda,
        .headers = conformance::kernel_headers(),
        .target = target};
    add_builds(file, request, builds);
    for (const std::string& instance : file.instances) {
      request.instance = instance;
      add_builds(file, request, builds);
    }
  }
  return builds;
}

std::vector<NamedBuild> library_builds(const protocol::Target& target) {
  std::vector<NamedBuild> builds;
  const auto add = [&](auto... what) { builds.push_back(library_build(target, what...)); };
  // Each row of GEMM takes another of the eight combinations of transposes and alignment.
  unsigned variant = 0;
  for (const kernels::GemmTiling& row : kernels::gemm_tilings) {
    if (row.device != kernels::DeviceClass::gpu) continue;
    if (!row.architecture.empty() && target.architecture.empty()) continue;
    add("gemm", row.kernel,
        kernels::arguments_of(row, row.scalar, kernels::sum_of(row.scalar), (variant & 1) != 0,
                              (variant & 2) != 0, (variant & 4) == 0, variant % 3 != 0),
        row.block.x, row.block.y);
    ++variant;
  }
  add("gemm", "gemm_combine", "float, half, 8, 32", 256);
  for (const kernels::ReduceTuning& row : kernels::reduce_tunings) {
    if (row.device != kernels::DeviceClass::gpu) continue;
    const std::string shape =
        fmt::format("{}, {}, {}, true", row.threads, row.loads, row.load_bytes / sizeof(float));
    add("reduce", "add_up", "float, Term::product, " + shape, row.threads);
    add("reduce", "find_extreme", "int, true, " + shape, row.threads);
  }
  for (const kernels::TransposeTuning& row : kernels::transpose_tunings) {
    if (row.device != kernels::DeviceClass::gpu) continue;
    add("transpose", "move_tiles", fmt::format("float, true, {}, {}", row.tile, row.threads),
        row.threads);
  }
  return builds;
}

}  // namespace crosswarp::tests
