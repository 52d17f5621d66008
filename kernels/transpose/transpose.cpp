// cw::transpose: checks, and a launch.
#include <crosswarp/transpose.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/library_support.hpp"
#include "kernels/families.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/rows.hpp"
#include "kernels/transpose/tuning.hpp"

namespace crosswarp::kernels {
namespace {

/// The rows and columns of a tile: a square of `edge`, or its area in a strip for a narrow matrix.
std::pair<std::size_t, std::size_t> tile_for(std::size_t edge, std::size_t rows,
                                             std::size_t columns) {
  const std::size_t shorter = std::min(rows, columns);
  const std::size_t across = shorter <= 4 ? 4 : 16;
  if (shorter > across || std::max(rows, columns) <= edge) return {edge, edge};
  const std::size_t along = edge * edge / across;
  return rows < columns ? std::pair(across, along) : std::pair(along, across);
}

std::size_t edge_for(const TransposeTuning& tuning, std::size_t element_size) {
  return element_size <= 4 ? tuning.tile : tuning.wide_tile;
}

std::string move_arguments(std::string_view words, bool flip, std::size_t height, std::size_t width,
                           std::size_t threads) {
  return fmt::format("{}, {}, {}, {}, {}", words, flip, height, width, threads);
}

void run_transpose(const Queue& queue, const TransposeTuning& tuning, const AnyMatrix& in,
                   const AnyMatrix& out) {
  const OperandChecks checks("transpose", queue.device());
  if (out.layout.rows != in.layout.columns || out.layout.columns != in.layout.rows) {
    checks.fail(fmt::format("in is {}, so out must be {} x {}, but it is {}", shape_of(in.layout),
                            in.layout.columns, in.layout.rows, shape_of(out.layout)));
  }
  checks.output("out", out);
  checks.input("in", in, "out", out);
  if (is_empty(out.layout)) return;

  // If just one of the views is transposed, the stored rows stay rows.
  const bool flip = in.layout.transposed == out.layout.transposed;
  const std::size_t rows = stored_rows(in.layout);
  const std::size_t columns = stored_columns(in.layout);
  const std::size_t edge = edge_for(tuning, in.element_size);
  const auto [height, width] =
      only_bundled() ? std::pair(edge, edge) : tile_for(edge, rows, columns);
  // A vector's lanes would be spread over too many of a thin strip's rows.
  const bool is_thin = std::min(height, width) < 16;
  const std::size_t threads = is_thin && tuning.device != DeviceClass::gpu ? 1 : tuning.threads;
  const std::size_t alignment =
      std::min(core::alignment_of(in.bytes), core::alignment_of(out.bytes));
  const Kernel& kernel = embedded_kernel(
      queue.device(), "transpose", "move_tiles",
      move_arguments(words_type(in.element_size, alignment), flip, height, width, threads));
  // clang-format off
  Argument arguments[] = {
      0, rows, columns,
      Argument::buffer(in.bytes), row_stride(in.layout), batch_stride(in.layout),
      Argument::buffer(out.bytes), row_stride(out.layout), batch_stride(out.layout)};
  // clang-format on
  launch_tiles(queue, kernel,
               divide_up(rows, height) * divide_up(columns, width) * out.layout.batch, threads,
               arguments);
}

void add_move_instances(Instances& all, std::size_t size) {
  for (const TransposeTuning& row : default_rows(transpose_tunings)) {
    const std::size_t edge = edge_for(row, size);
    for (const bool flip : {false, true}) {
      all.push_back({row.device, "transpose", "move_tiles",
                     move_arguments(words_type(size, size), flip, edge, edge, row.threads),
                     row.threads});
    }
  }
}

Trial transpose_trial(const Queue& queue) {
  const Matrix in = trial_matrix(queue);
  const Buffer<float> out(queue.device(), in.buffer().size());
  const auto run = [=](std::size_t row) {
    run_transpose(queue, transpose_tunings[row], in, Matrix(out, in.columns(), in.rows()));
  };
  return {run, out.as<std::byte>()};
}

}  // namespace

void add_transpose_instances(Instances& all, Scalar scalar) {
  add_move_instances(all, size_of(scalar));
  // Complex numbers and vectors of 16 bytes have no Scalar of their own.
  if (scalar == Scalar::f64) add_move_instances(all, 16);
}

std::vector<Tunable> transpose_tunables(const Device& device) {
  return {tunable_rows(device, "transpose", transpose_tunings, transpose_trial)};
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::transpose(const Queue& queue, const AnyMatrix& in, const AnyMatrix& out) {
  using namespace kernels;
  run_transpose(queue, row_for(queue.device(), "transpose", transpose_tunings), in, out);
}

}  // namespace crosswarp::inline v0
