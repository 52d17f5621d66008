// cw::transpose: checks, and a launch.
#include <crosswarp/transpose.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/library_support.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/transpose/tuning.hpp"

namespace crosswarp::kernels {
namespace {

/// A type of the element's size that asks for no more alignment than the two buffers have.
std::string element_type(const AnyMatrix& in, const AnyMatrix& out) {
  constexpr std::string_view words[] = {"unsigned char", "unsigned short", "unsigned",
                                        "unsigned long long"};
  const std::size_t word_size = std::min({in.element_size, core::alignment_of(in.bytes),
                                          core::alignment_of(out.bytes), std::size_t{8}});
  return fmt::format("Words<{}, {}>", words[std::countr_zero(word_size)],
                     in.element_size / word_size);
}

void run_transpose(const Queue& queue, const AnyMatrix& in, const AnyMatrix& out) {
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
  const TransposeTuning& tuning = row_for(queue.device(), transpose_tunings);
  const std::size_t tile = in.element_size <= 4 ? tuning.tile : tuning.wide_tile;
  const Kernel& kernel = embedded_kernel(
      queue.device(), "transpose", "move_tiles",
      fmt::format("{}, {}, {}, {}", element_type(in, out), flip, tile, tuning.threads));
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

}  // namespace
}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::transpose(const Queue& queue, const AnyMatrix& in, const AnyMatrix& out) {
  kernels::run_transpose(queue, in, out);
}

}  // namespace crosswarp::inline v0
