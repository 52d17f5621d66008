// cw::reduce_rows, cw::reduce_columns and cw::gemv, which all reduce each line of a matrix.
#include <crosswarp/gemv.hpp>
#include <crosswarp/reduce.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "core/library_support.hpp"
#include "kernels/families.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/reduce/operations.hpp"
#include "kernels/reduce/tuning.hpp"
#include "kernels/rows.hpp"

namespace crosswarp::kernels {
namespace {

constexpr std::size_t most_scratch_bytes = std::size_t{768} << 10;
/// The kernels count within a part in an int.
constexpr std::size_t longest_part = std::size_t{1} << 30;

/// lines.cuh has this too.
struct LineShape {
  std::size_t lines = 0;
  std::size_t length = 0;
  std::size_t parts = 1;
  std::size_t part_length = 0;
  std::size_t ld = 0;
  std::size_t stride = 0;
  std::size_t factor_stride = 0;
};

/// The lines that a pass reads.
struct Lines {
  LineShape shape;
  std::size_t batch = 1;
  bool along = false;  ///< Whether they are stored rows.
  AnyBuffer in{};
  AnyBuffer factors{};
  AnyBuffer indices{};
};

Lines lines_of(const AnyMatrix& matrix, bool rows) {
  const MatrixLayout& layout = matrix.layout;
  const std::size_t length = rows ? layout.columns : layout.rows;
  Lines lines{.shape = {.lines = rows ? layout.rows : layout.columns,
                        .length = length,
                        .part_length = length,
                        .ld = row_stride(layout),
                        .stride = batch_stride(layout)},
              .batch = layout.batch,
              .along = rows != layout.transposed,
              .in = matrix.bytes};
  // One dense column is a row as well, which reads faster.
  lines.along |= lines.shape.lines == 1 && lines.shape.ld == 1;
  return lines;
}

/// The kernel that suits some lines, and what one of its blocks covers.
struct Blocking {
  Blocking(const LineTuning& tuning, std::size_t element_size, const Lines& input) {
    const std::size_t wide = std::max<std::size_t>(1, tuning.load_bytes / element_size);
    const LineShape& shape = input.shape;
    const auto starts_aligned = [&](const AnyBuffer& buffer) {
      return buffer.empty() || core::alignment_of(buffer) >= wide * element_size;
    };
    const std::size_t stored_row = input.along ? shape.length : shape.lines;
    const bool aligned = starts_aligned(input.in) &&
                         (!input.along || starts_aligned(input.factors)) &&
                         (stored_row | shape.ld | shape.stride) % wide == 0;
    const std::size_t width = aligned ? wide : 1;
    if (input.along) {
      choose_along(tuning, shape.length, tuning.along_loads * wide / width, width);
    } else if (tuning.threads == 32 && shape.lines <= 8) {
      // Most of a vector's lanes would be idle.
      choose_across({.threads = 1, .runs = 8}, shape, 16, 1);
    } else {
      choose_across(tuning, shape, width == wide ? tuning.across_loads : 2 * tuning.across_loads,
                    width);
    }
  }

  /// The most threads that a line keeps busy, from few enough choices that few kernels are
  /// compiled.
  void choose_along(const LineTuning& tuning, std::size_t length, std::size_t loads,
                    std::size_t width) {
    std::size_t group = tuning.threads;
    if (length < 2 * group * loads * width) group = std::min<std::size_t>(group, 32);
    if (tuning.threads > 32 && length < 8 * loads * width) group = 4;
    if (length <= 8) group = 1;
    name = "reduce_along";
    // A block of one thread would spend its time finding so short a line.
    threads = tuning.threads == 1 && length <= 8 ? 64 : tuning.threads;
    arguments = fmt::format("{}, {}, {}, {}", threads, group,
                            group == 1 && threads > 1 ? divide_up(4, width) : loads, width);
    lines = threads / group;
    round = group * loads * width;
  }

  void choose_across(const LineTuning& tuning, const LineShape& shape, std::size_t loads,
                     std::size_t width) {
    std::size_t span = tuning.threads;
    if (tuning.threads > 32 && (shape.length > 8 * loads || shape.lines < span * width)) {
      span = shape.lines <= 8 * width ? 4 : 32;
    }
    name = "reduce_across";
    threads = tuning.threads;
    arguments = fmt::format("{}, {}, {}, {}, {}", tuning.threads, span, tuning.runs, loads, width);
    lines = span * tuning.runs * width;
    round = tuning.threads / span * loads;
  }

  std::string_view name;
  std::string arguments;  ///< Those after the reducer.
  std::size_t threads = 0;
  std::size_t lines = 0;
  std::size_t round = 0;  ///< Elements of each line.
};

/// The lines that a bundle's kernels are chosen for. They are not aligned, so those serve any.
constexpr std::size_t long_line = (std::size_t{1} << 20) + 1;
constexpr std::size_t short_line = 257;
constexpr std::size_t longest_short_line = 4096;

Blocking bundled_blocking(const LineTuning& tuning, std::size_t element_size, bool along,
                          std::size_t length) {
  const bool is_short = along && length <= longest_short_line;
  const LineShape shape{.lines = long_line, .length = is_short ? short_line : long_line};
  return {tuning, element_size, {.shape = shape, .along = along}};
}

std::string reducer_of(const ReduceOperation& operation, const ReduceElement& element,
                       std::string_view term, bool scaled) {
  return operation.term.empty()
             ? fmt::format("LineSearch<{}, {}>", element.searched_as, operation.greatest)
             : fmt::format("LineSum<{}, Term::{}, {}>", element.added_as, term, scaled);
}

/// As LineReduction::run launches them: in one pass, or in parts and then across the parts.
void add_reducer_instances(Instances& all, const ReduceOperation& operation, Scalar scalar,
                           bool scaled) {
  for (const LineTuning& row : default_rows(line_tunings)) {
    const auto add = [&](std::string_view term, bool is_scaled, bool along, std::size_t length) {
      const Blocking blocking = bundled_blocking(row, size_of(scalar), along, length);
      const std::string reducer = reducer_of(operation, element_for(scalar), term, is_scaled);
      all.push_back({row.device, "reduce", blocking.name,
                     fmt::format("{}, {}", reducer, blocking.arguments), blocking.threads});
    };
    for (const bool is_scaled : {false, scaled}) {
      add(operation.term, is_scaled, true, short_line);
      add(operation.term, is_scaled, true, long_line);
      add(operation.term, is_scaled, false, long_line);
    }
    add("value", scaled, false, long_line);
  }
}

/// One reduction of every line.
class LineReduction {
 public:
  LineReduction(const Queue& queue, const LineTuning& tuning, const ReduceOperation& operation,
                Scalar scalar)
      : queue_(queue),
        tuning_(tuning),
        operation_(operation),
        element_(element_for(scalar)),
        size_(size_of(scalar)) {}

  /// Makes a sum's result alpha * sum + beta * out.
  void scale(double alpha, double beta) {
    scaled_ = true;
    alpha_ = alpha;
    beta_ = beta;
  }

  void run(Lines input, const AnyBuffer& out) const {
    const Blocking blocking = blocking_for(input);
    cut_into_parts(input, blocking);
    const LineShape& shape = input.shape;
    const bool gives_index = operation_.gives_index;
    const AnyBuffer values_out = gives_index ? AnyBuffer() : out;
    const AnyBuffer indices_out = gives_index ? out : AnyBuffer();
    if (shape.parts == 1) {
      return pass(input, blocking, reducer(operation_.term, scaled_), values_out, indices_out);
    }

    const std::size_t results = input.batch * shape.parts * shape.lines;
    const Lines parts{.shape = {.lines = shape.lines,
                                .length = shape.parts,
                                .part_length = shape.parts,
                                .ld = shape.lines,
                                .stride = shape.parts * shape.lines},
                      .batch = input.batch,
                      .in = queue_.scratch<std::byte>(results * size_),
                      .indices = queue_.scratch<std::int64_t>(gives_index ? results : 0)};
    pass(input, blocking, reducer(operation_.term, false), parts.in, parts.indices);
    pass(parts, blocking_for(parts), reducer("value", scaled_), values_out, indices_out);
  }

 private:
  Blocking blocking_for(const Lines& input) const {
    return only_bundled() ? bundled_blocking(tuning_, size_, input.along, input.shape.length)
                          : Blocking(tuning_, size_, input);
  }

  void cut_into_parts(Lines& input, const Blocking& blocking) const {
    LineShape& shape = input.shape;
    if (shape.length == 0) return;
    const std::size_t tiles = input.batch * divide_up(shape.lines, blocking.lines);
    const std::size_t result_bytes = size_ + (operation_.gives_index ? sizeof(std::int64_t) : 0);
    const std::size_t useful =
        std::min({tuning_.least_blocks / tiles,
                  shape.length * std::min(shape.lines, blocking.lines) / tuning_.least_work,
                  most_scratch_bytes / result_bytes / input.batch / shape.lines});
    const std::size_t parts = std::max(useful, divide_up(shape.length, longest_part));
    shape.part_length = divide_up(shape.length, parts * blocking.round) * blocking.round;
    shape.parts = divide_up(shape.length, shape.part_length);
  }

  std::string reducer(std::string_view term, bool scaled) const {
    return reducer_of(operation_, element_, term, scaled);
  }

  void pass(const Lines& input, const Blocking& blocking, std::string_view reducer,
            const AnyBuffer& values_out, const AnyBuffer& indices_out) const {
    const Kernel& kernel = embedded_kernel(queue_.device(), "reduce", blocking.name,
                                           fmt::format("{}, {}", reducer, blocking.arguments));
    // clang-format off
    Argument arguments[] = {
        0, input.shape, pointer_to(input.in), pointer_to(input.factors), pointer_to(input.indices),
        pointer_to(values_out), pointer_to(indices_out), alpha_, beta_};
    // clang-format on
    launch_tiles(queue_, kernel,
                 input.batch * input.shape.parts * divide_up(input.shape.lines, blocking.lines),
                 blocking.threads, arguments);
  }

  const Queue& queue_;
  const LineTuning& tuning_;
  const ReduceOperation& operation_;
  const ReduceElement& element_;
  std::size_t size_;
  bool scaled_ = false;
  double alpha_ = 0;
  double beta_ = 0;
};

constexpr ReduceOperation matrix_vector_product{"gemv", "product"};

/// The tuner's problems go by how the lines are stored.
const LineTuning& tuning_for(const Device& device, const Lines& lines) {
  const std::string_view along = lines.factors.empty() ? "rows" : "gemv";
  return row_for(device, lines.along ? along : "columns", line_tunings);
}

template <bool Rows, bool Factors>
Trial lines_trial(const Queue& queue) {
  Lines lines = lines_of(trial_matrix(queue), Rows);
  if (Factors) lines.factors = random_elements(queue, Scalar::f32, lines.shape.length, 2);
  const Buffer<std::byte> out(queue.device(), lines.shape.lines * sizeof(float));
  const auto run = [=](std::size_t row) {
    const auto& operation = Factors ? matrix_vector_product : operation_for(Reduction::sum);
    LineReduction(queue, line_tunings[row], operation, Scalar::f32).run(lines, out);
  };
  return {run, out, Scalar::f32};
}

/// "3 x 4", or "a batch of 2, each 3 x 4".
std::string describe(const MatrixLayout& layout) {
  return layout.batch == 1 ? shape_of(layout)
                           : fmt::format("a batch of {}, each {}", layout.batch, shape_of(layout));
}

/// Whether `count` is a * b, which may overflow.
bool is_product(std::size_t count, std::size_t a, std::size_t b) {
  std::size_t product = 0;
  return !__builtin_mul_overflow(a, b, &product) && product == count;
}

void run_reduce_lines(const Queue& queue, bool rows, Reduction reduction, Scalar scalar,
                      const AnyMatrix& in, Scalar result, const Buffer<std::byte>& out) {
  const ReduceOperation& operation = operation_for(reduction);
  const OperandChecks checks(rows ? "reduce_rows" : "reduce_columns", queue.device());
  checks.scalar(scalar);
  if (const Scalar wanted = operation.gives_index ? Scalar::i64 : scalar; result != wanted) {
    checks.fail(fmt::format("{} gives {}, but out holds {}", operation.name, name_of(wanted),
                            result == Scalar::none ? "no numbers" : name_of(result)));
  }
  const Lines lines = lines_of(in, rows);
  if (const std::size_t count = out.size() / size_of(result);
      !is_product(count, lines.batch, lines.shape.lines)) {
    checks.fail(fmt::format("in is {}, so out must have an element for each {}, but it has {}",
                            describe(in.layout), rows ? "row" : "column", count));
  }
  checks.apart("in", in, "out", out);
  if (out.empty()) return;
  if (lines.shape.length == 0) return write_identities(queue, operation, element_for(scalar), out);
  LineReduction(queue, tuning_for(queue.device(), lines), operation, scalar).run(lines, out);
}

void run_gemv(const Queue& queue, Scalar scalar, const AnyMatrix& a,
              const Buffer<const std::byte>& x, const Buffer<std::byte>& y,
              const GemvOptions& options) {
  const OperandChecks checks("gemv", queue.device());
  checks.scalar(scalar);
  const MatrixLayout& layout = a.layout;
  const std::size_t x_count = x.size() / a.element_size;
  const std::size_t y_count = y.size() / a.element_size;
  if (x_count != layout.columns && !is_product(x_count, layout.batch, layout.columns)) {
    checks.fail(fmt::format("A is {}, so x must have an element for each column, but it has {}",
                            describe(layout), x_count));
  }
  if (!is_product(y_count, layout.batch, layout.rows)) {
    checks.fail(fmt::format("A is {}, so y must have an element for each row, but it has {}",
                            describe(layout), y_count));
  }
  checks.apart("A", a, "y", y);
  checks.apart("x", x, "y", y);
  if (y.empty()) return;

  Lines lines = lines_of(a, true);
  lines.factors = x;
  lines.shape.factor_stride = x_count == layout.columns ? 0 : layout.columns;
  const bool adds = options.alpha != 0 && layout.columns != 0;
  if (!adds) lines = {.shape = {.lines = y_count}};
  LineReduction reduction(queue, tuning_for(queue.device(), lines), matrix_vector_product, scalar);
  reduction.scale(adds ? options.alpha : 0, options.beta);
  reduction.run(lines, y);
}

}  // namespace

void add_line_instances(Instances& all, Scalar scalar) {
  for (const Reduction reduction :
       {Reduction::sum, Reduction::asum, Reduction::sumsq, Reduction::min, Reduction::max}) {
    add_reducer_instances(all, operation_for(reduction), scalar, false);
  }
}

void add_gemv_instances(Instances& all, Scalar scalar) {
  add_reducer_instances(all, matrix_vector_product, scalar, true);
}

std::vector<Tunable> line_tunables(const Device& device) {
  return {tunable_rows(device, "rows", line_tunings, lines_trial<true, false>),
          tunable_rows(device, "columns", line_tunings, lines_trial<false, false>),
          tunable_rows(device, "gemv", line_tunings, lines_trial<true, true>)};
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::reduce_lines(const Queue& queue, Lines lines, Reduction reduction, Scalar scalar,
                          const AnyMatrix& in, Scalar result, const Buffer<std::byte>& out) {
  kernels::run_reduce_lines(queue, lines == Lines::rows, reduction, scalar, in, result, out);
}

void gemv(const Queue& queue, const Matrix<const float>& a, const Buffer<const float>& x,
          const Buffer<float>& y, const GemvOptions& options) {
  kernels::run_gemv(queue, Scalar::f32, a, x.as<std::byte>(), y.as<std::byte>(), options);
}

void gemv(const Queue& queue, const Matrix<const double>& a, const Buffer<const double>& x,
          const Buffer<double>& y, const GemvOptions& options) {
  kernels::run_gemv(queue, Scalar::f64, a, x.as<std::byte>(), y.as<std::byte>(), options);
}

}  // namespace crosswarp::inline v0
