// Which row of the GEMM table a product takes, and how `crosswarp tune` weighs the rows.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "kernels/gemm/shared_gemm.hpp"
#include "kernels/launching.hpp"
#include "kernels/tunable.hpp"

namespace crosswarp::kernels {
namespace {

/// Products that share their rows, and so their tuning.
struct Problem {
  std::string_view name;
  Scalar scalar;
  bool allow_tf32 = false;
};

constexpr Problem problems[] = {{"gemm f32", Scalar::f32},
                                {"gemm f16", Scalar::f16},
                                {"gemm f64", Scalar::f64},
                                {"gemm i8", Scalar::i8},
                                {"gemm tf32", Scalar::f32, true}};

/// A problem's rows for a device. Only that of TF32 may have none.
std::vector<const GemmTiling*> rows_for(const Device& device, const Problem& problem) {
  const DeviceClass device_class = class_of(device);
  std::vector<const GemmTiling*> rows;
  unsigned vector_bytes = 0;
  for (const GemmTiling& row : gemm_tilings) {
    const bool is_tf32 = row.scalar == Scalar::f32 && row.uses_matrix_units();
    if (row.device != device_class || !row.serves(problem.scalar) ||
        is_tf32 != problem.allow_tf32 || !can_run(device, row) ||
        (row.vector_bytes != 0 && row.vector_bytes != device.info().vector_bytes)) {
      continue;
    }
    rows.push_back(&row);
    vector_bytes = std::max(vector_bytes, row.vector_bytes);
  }
  std::erase_if(rows, [&](const GemmTiling* row) { return row->vector_bytes != vector_bytes; });
  return rows;
}

// Splitting k, for a product with too few tiles to occupy the device.
constexpr std::size_t split_blocks_per_unit = 4;
constexpr std::size_t split_least_depth = 512;
constexpr std::size_t split_most_gpu_bytes = std::size_t{16} << 20;
constexpr std::size_t split_most_cpu_bytes = std::size_t{512} << 10;

/// Into how many parts to split k; less than two means not at all.
std::size_t count_parts(const Device& device, const Product& product, const GemmTiling& tiling) {
  const MatrixLayout& c = product.c.layout;
  const std::size_t tiles = count_tiles(c, tiling.tile_m, tiling.tile_n);
  const std::size_t units = device.info().compute_units;
  if (c.batch != 1 || tiles >= units) return 1;
  const std::size_t part_bytes = c.rows * c.columns * size_of(sum_of(product.input));
  const std::size_t split_most_bytes =
      tiling.device == DeviceClass::gpu ? split_most_gpu_bytes : split_most_cpu_bytes;
  return std::bit_floor(
      std::min({split_blocks_per_unit * units / tiles, product.a.layout.columns / split_least_depth,
                split_most_bytes / part_bytes}));
}

std::string name_of(const GemmTiling& row) {
  return fmt::format("{}<{}>", row.kernel, row.arguments);
}

Trial make_trial(const Queue& queue, const Problem& problem,
                 const std::vector<const GemmTiling*>& rows) {
  const DeviceClass device_class = class_of(queue.device());
  const std::size_t side = device_class == DeviceClass::gpu          ? 4096
                           : device_class == DeviceClass::vector_cpu ? 1536
                                                                     : 256;
  const auto square = [&](const Buffer<std::byte>& bytes, Scalar scalar) {
    AnyMatrix matrix(Matrix(bytes, side, side));
    matrix.element_size = size_of(scalar);
    return matrix;
  };
  const Scalar input = problem.scalar;
  const Scalar output = sum_of(input);
  const Buffer<std::byte> c(queue.device(), side * side * size_of(output));
  const Product product{input,
                        output,
                        1,
                        square(random_elements(queue, input, side * side, 1), input),
                        square(random_elements(queue, input, side * side, 2), input),
                        0,
                        square(c, output),
                        problem.allow_tf32};
  return {[=](std::size_t candidate) { multiply(queue, product, {rows[candidate]}); }, c, output};
}

}  // namespace

GemmPlan choose_plan(const Device& device, const Product& product) {
  const Scalar scalar = product.input == Scalar::bf16 ? Scalar::f16 : product.input;
  const Problem* problem = std::ranges::find(problems, scalar, &Problem::scalar);
  const Problem* const tf32 = std::ranges::find(problems, true, &Problem::allow_tf32);
  if (product.allow_tf32 && !rows_for(device, *tf32).empty()) problem = tf32;

  const bool is_tuned = !core::tuned_choice(device, problem->name).empty();
  const auto score = [&](const GemmTiling* row) {
    // The busiest unit sets the time, and a tile takes as long however little of it is in C.
    const std::size_t tiles = count_tiles(product.c.layout, row->tile_m, row->tile_n);
    const auto work = static_cast<double>(divide_up(tiles, device.info().compute_units) *
                                          row->tile_m * row->tile_n);
    const double share = is_tuned ? tuned_share(device, problem->name, name_of(*row)) : 0;
    return std::tuple(share / work, row->rate / work);
  };
  const GemmTiling* const row = std::ranges::max(rows_for(device, *problem), {}, score);
  return {row, std::max<std::size_t>(count_parts(device, product, *row), 1)};
}

std::vector<Tunable> gemm_tunables(const Device& device) {
  std::vector<Tunable> tunables;
  for (const Problem& problem : problems) {
    std::vector<const GemmTiling*> rows = rows_for(device, problem);
    if (rows.size() < 2 || (problem.scalar == Scalar::f64 && !device.capabilities().fp64)) continue;
    std::ranges::stable_sort(rows, std::greater(), &GemmTiling::rate);
    Tunable& tunable = tunables.emplace_back();
    tunable.problem = problem.name;
    for (const GemmTiling* row : rows) tunable.candidates.push_back(name_of(*row));
    tunable.make_trial = [problem, rows](const Queue& queue) {
      return make_trial(queue, problem, rows);
    };
  }
  return tunables;
}

}  // namespace crosswarp::kernels
