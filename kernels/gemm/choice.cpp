// Which row of the GEMM table a product takes, and how `crosswarp tune` weighs the rows.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/bundled.hpp"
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

/// A bundle has all of a row's instances for a type of input, or none.
bool has_bundled_row(const Device& device, const GemmTiling& row, Scalar input) {
  const std::string arguments = arguments_of(row, input, sum_of(input), false, false, false, false);
  return is_bundled(device, fmt::format("{}<{}>", row.kernel, arguments));
}

/// A problem's rows for a device. Only that of TF32 may have none, unless they must be bundled for
/// `bundled_input`.
std::vector<const GemmTiling*> rows_for(const Device& device, const Problem& problem,
                                        Scalar bundled_input = Scalar::none) {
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
    if (bundled_input != Scalar::none && !has_bundled_row(device, row, bundled_input)) continue;
    rows.push_back(&row);
    vector_bytes = std::max(vector_bytes, row.vector_bytes);
  }
  std::erase_if(rows, [&](const GemmTiling* row) { return row->vector_bytes != vector_bytes; });
  return rows;
}

// Splitting k, for a product with too few tiles to occupy the device.
constexpr std::size_t split_least_depth = 256;
constexpr std::size_t split_most_gpu_bytes = std::size_t{16} << 20;
constexpr std::size_t split_most_cpu_bytes = std::size_t{512} << 10;

// Round figures for what a product costs beside its arithmetic.
constexpr double nanoseconds_to_start = 3000;  // A launch, or a wave of blocks.
constexpr double unit_bytes_per_nanosecond = 20;

std::size_t part_bytes(const Product& product) {
  return product.c.layout.rows * product.c.layout.columns * size_of(sum_of(product.input));
}

std::size_t most_parts(const Product& product, const GemmTiling& row) {
  if (product.c.layout.batch != 1) return 1;
  const std::size_t room =
      row.device == DeviceClass::gpu ? split_most_gpu_bytes : split_most_cpu_bytes;
  return std::min(product.a.layout.columns / split_least_depth, room / part_bytes(product));
}

/// The time of the busiest of `units`, which each reach `rate` when they are full.
double estimate_nanoseconds(const Product& product, const GemmPlan& plan, std::size_t units,
                            double rate) {
  const GemmTiling& row = *plan.tiling;
  const MatrixLayout& c = product.c.layout;
  const std::size_t blocks = divide_up(count_tiles(c, row.tile_m, row.tile_n) * plan.parts, units);
  const auto number = [](std::size_t count) { return static_cast<double>(count); };
  // On a GPU, a tile takes as long however little of it is in C.
  const std::size_t area = row.device == DeviceClass::gpu
                               ? row.tile_m * row.tile_n
                               : std::min(row.tile_m, c.rows) * std::min(row.tile_n, c.columns);
  // With a quarter of its blocks, a unit measured half as fast.
  const double fullness = std::min(number(blocks) / number(row.resident()), 1.0);
  const double depth = number(divide_up(product.a.layout.columns, plan.parts));
  double time = 2 * number(blocks * area) * depth / (rate * std::sqrt(fullness)) +
                nanoseconds_to_start * number(divide_up(blocks, row.resident()));
  if (plan.parts > 1) {
    time += nanoseconds_to_start + number(2 * plan.parts * part_bytes(product)) / number(units) /
                                       unit_bytes_per_nanosecond;
  }
  return time;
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
  const Scalar bundled_input = only_bundled() ? product.input : Scalar::none;
  if (product.allow_tf32 && !rows_for(device, *tf32, bundled_input).empty()) problem = tf32;

  std::vector<const GemmTiling*> rows = rows_for(device, *problem, bundled_input);
  // The launch will say what is missing.
  if (rows.empty()) rows = rows_for(device, *problem);
  const GemmTiling* const fastest = std::ranges::max(rows, {}, &GemmTiling::rate);
  const bool is_tuned = !core::tuned_choice(device, problem->name).empty();
  const std::size_t units = device.info().compute_units;
  GemmPlan best{fastest};
  double least = std::numeric_limits<double>::infinity();
  for (const GemmTiling* row : rows) {
    const double rate =
        is_tuned ? fastest->rate * tuned_share(device, problem->name, name_of(*row)) : row->rate;
    if (rate == 0) continue;
    // A split is worth weighing if it fills each unit with a whole number of blocks.
    const std::size_t tiles = count_tiles(product.c.layout, row->tile_m, row->tile_n);
    for (std::size_t blocks = 0; blocks <= row->resident(); ++blocks) {
      const std::size_t parts = std::min(blocks * units / tiles, most_parts(product, *row));
      const GemmPlan plan{row, std::max<std::size_t>(parts, 1)};
      const double time = estimate_nanoseconds(product, plan, units, rate);
      if (time >= least) continue;
      least = time;
      best = plan;
    }
  }
  return best;
}

std::vector<Tunable> gemm_tunables(const Device& device) {
  std::vector<Tunable> tunables;
  for (const Problem& problem : problems) {
    std::vector<const GemmTiling*> rows = rows_for(device, problem);
    if (rows.size() < 2 || (problem.scalar == Scalar::f64 && !device.capabilities().fp64)) continue;
    std::ranges::sort(rows, std::greater(), &GemmTiling::rate);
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
