// cw::transpose: checks, and a launch.
#include <crosswarp/transpose.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "core/library_support.hpp"
#include "kernels/families.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/rows.hpp"
#include "kernels/transpose/tuning.hpp"

namespace crosswarp::kernels {
namespace {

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
  const std::size_t tile = in.element_size <= 4 ? tuning.tile : tuning.wide_tile;
  const std::size_t alignment =
      std::min(core::alignment_of(in.bytes), core::alignment_of(out.bytes));
  const Kernel& kernel =
      embedded_kernel(queue.device(), "transpose", "move_tiles",
                      fmt::format("{}, {}, {}, {}", words_type(in.element_size, alignment), flip,
                                  tile, tuning.threads));
  const std::size_t rows = stored_rows(in.layout);
  const std::size_t columns = stored_columns(in.layout);
  // clang-format off
  Argument arguments[] = {
      0, rows, columns,
      Argument::buffer(in.bytes), row_stride(in.layout), batch_stride(in.layout),
      Argument::buffer(out.bytes), row_stride(out.layout), batch_stride(out.layout)};
  // clang-format on
  launch_tiles(queue, kernel, divide_up(rows, tile) * divide_up(columns, tile) * out.layout.batch,
               tuning.threads, arguments);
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
