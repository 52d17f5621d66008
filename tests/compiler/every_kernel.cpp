// Lists the conformance suite's kernels from its catalogue, and the library's from its tuning.
#include "tests/compiler/every_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "embedded/library_kernels.hpp"
#include "kernels/expression/tuning.hpp"
#include "kernels/gemm/tuning.hpp"
#include "kernels/histogram/tuning.hpp"
#include "kernels/reduce/tuning.hpp"
#include "kernels/scan/tuning.hpp"
#include "kernels/sort/tuning.hpp"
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
  request.headers.emplace("condition", "x < a");
  request.headers.emplace("narrow_types", "#include <cuda_fp16.h>");
  request.headers.emplace(
      "formula", "float formula(float a, float x, half y) { return a * exp(x) + float(y); }");
  return {request.instance, build_request(request, {{x, y, 1}})};
}

/// The default row of each primitive's table for a GPU, with the elements that take most registers.
void add_primitive_builds(const protocol::Target& target, std::vector<NamedBuild>& builds) {
  const auto add = [&](auto... what) { builds.push_back(library_build(target, what...)); };
  const auto& sum = kernels::reduce_tunings.front();
  const std::string round = fmt::format("{}, {}, 4, true", sum.threads, sum.loads);
  add("reduce", "add_up", "float, Term::product, " + round, sum.threads);
  add("reduce", "find_extreme", "int, true, " + round, sum.threads);

  const auto& lines = kernels::line_tunings.front();
  for (const char* reducer :
       {"LineSum<float, Term::product, true>", "LineSearch<int, true, true>"}) {
    add("reduce", "reduce_along",
        fmt::format("{}, {}, 32, {}, 4", reducer, lines.threads, lines.along_loads), lines.threads);
    add("reduce", "reduce_across",
        fmt::format("{}, {}, 32, 1, {}, 4", reducer, lines.threads, lines.across_loads),
        lines.threads);
  }

  // Only CUDA promises what chained blocks need.
  const bool chained = target.kind != protocol::TargetKind::opencl;
  const auto& scan =
      *std::ranges::find(kernels::scan_tunings, chained, &kernels::ScanTuning::chained);
  const auto& select =
      *std::ranges::find(kernels::select_tunings, chained, &kernels::ScanTuning::chained);
  for (const std::size_t size : {4, 8}) {
    const auto walk = [&](const kernels::ScanTuning& row) {
      return fmt::format("{}, {}, {}, {}, {}, true", chained, row.resident, row.threads,
                         row.rows_for(size), row.width_for(size));
    };
    const char* const type = size == 4 ? "float" : "double";
    add("scan", "prefix_sums", fmt::format("{}, true, {}", type, walk(scan)), scan.threads);
    add("scan", "copy_matches", fmt::format("{}, {}", type, walk(select)), select.threads);
  }
  add("scan", "count_matches",
      fmt::format("double, {}, {}, {}, true", select.threads, select.rows_for(8),
                  select.width_for(8)),
      select.threads);

  const auto& sort = kernels::sort_tunings.front();
  const char* const elements[] = {"unsigned, true, char, false", "unsigned, true, unsigned, true",
                                  "unsigned long long, true, unsigned long long, true"};
  for (std::size_t i = 0; i < sort.items.size(); ++i) {
    add("sort", sort.scatter,
        fmt::format("{}, {}, {}, {}", elements[i], sort.threads, sort.items[i], sort.resident),
        sort.threads);
  }
  add("sort", "count_digits",
      fmt::format("unsigned, true, {}, 1, {}, 4", sort.count_threads, sort.items[0] / 4),
      sort.count_threads);
  add("sort", "place_chunks", std::to_string(sort.count_threads), sort.count_threads);

  const auto& bins = kernels::histogram_tunings.front();
  add("histogram", "count_bins",
      fmt::format("unsigned char, IntegerBins, true, {}, {}, 16, true", bins.threads, bins.loads),
      bins.threads);
  const auto& tiles = kernels::transpose_tunings.front();
  add("transpose", "move_tiles",
      fmt::format("float, true, {0}, {0}, {1}", tiles.tile, tiles.threads), tiles.threads);
}

void add_array_builds(const protocol::Target& target, std::vector<NamedBuild>& builds) {
  const auto add_formula = [&](const char* name, const char* first,
                               const kernels::ExpressionTuning& row) {
    const std::string arguments =
        fmt::format("{}, Round<{}, {}, {}, true>, float, const float*, const half*", first,
                    row.threads, row.loads, row.load_bytes / sizeof(float));
    builds.push_back(library_build(target, "expression", name, arguments, row.threads));
  };
  add_formula("assign_formula", "float, false", kernels::assign_tunings.front());
  add_formula("add_up_formula", "float, Term::square", kernels::fused_reduce_tunings.front());
  add_formula("search_formula", "int, true", kernels::fused_reduce_tunings.front());
  builds.push_back(
      library_build(target, "random", "draw_elements", "half, Gaussian<float>, 256, 4", 256));
  builds.push_back(library_build(target, "random", "draw_rows", "double, double, 256, 32", 256));
}

/// No GPU's row of a tuning table leads to these.
constexpr std::string_view kernels_for_cpus[] = {"copy_matches_serial", "count_bins_staged",
                                                 "gemm_panels",         "gemm_serial",
                                                 "scatter_direct",      "scatter_staged"};

/// A kernel has the name of its file.
void require_every_file(const std::vector<NamedBuild>& builds) {
  for (const auto& [path, text] : embedded::library_kernels()) {
    if (!path.ends_with(".cu")) continue;
    const std::string name = std::filesystem::path(path).stem();
    const auto is_instance = [&](const NamedBuild& build) {
      return build.name.starts_with(name + "<");
    };
    if (std::ranges::count(kernels_for_cpus, name) == 0 &&
        std::ranges::none_of(builds, is_instance)) {
      throw std::logic_error(fmt::format("{} needs an instance in {}", path, __FILE__));
    }
  }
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
    if (row.scalar != Scalar::f16) continue;
    add("gemm", row.kernel,
        kernels::arguments_of(row, Scalar::f16, Scalar::f16, false, false, true, true),
        row.block.x);
  }
  add("gemm", "gemm_combine", "float, half, 8, 32", 256);
  add_primitive_builds(target, builds);
  add_array_builds(target, builds);
  require_every_file(builds);
  return builds;
}

}  // namespace crosswarp::tests
