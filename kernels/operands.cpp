// Checks the buffers and matrices that a library call was given.
#include "kernels/operands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "core/library_support.hpp"

namespace crosswarp::kernels {
namespace {

/// The sums of multiples of some steps, where each step may be taken up to so many times.
class Lattice {
 public:
  void add(std::size_t step, std::size_t times) {
    if (step == 0 || times == 0) return;
    times_[static_cast<std::int64_t>(step)] += static_cast<std::int64_t>(times);
    reach_ += static_cast<std::int64_t>(step * times);
  }

  bool has_point_in(std::int64_t low, std::int64_t high) const {
    return search(times_.begin(), reach_, low, high);
  }

 private:
  using Steps = std::map<std::int64_t, std::int64_t, std::greater<>>;

  // Longest step first, and only as often as lets the others make up the rest. Views of one array
  // share their steps, which leaves one or two choices at each level.
  bool search(Steps::const_iterator next, std::int64_t reach, std::int64_t low,
              std::int64_t high) const {
    if (high < 0 || low > reach) return false;
    if (next == times_.end()) return true;
    const auto [step, times] = *next;
    const std::int64_t rest = reach - step * times;
    const std::int64_t least = std::max<std::int64_t>(0, (low - rest + step - 1) / step);
    for (std::int64_t taken = least; taken <= std::min(times, high / step); ++taken) {
      if (search(std::next(next), rest, low - taken * step, high - taken * step)) return true;
    }
    return false;
  }

  Steps times_;
  std::int64_t reach_ = 0;
};

/// The elements from a view's first to its last, unless that overflows.
std::optional<std::size_t> span_of(const MatrixLayout& layout) {
  std::size_t last_matrix = 0;
  std::size_t last_row = 0;
  std::size_t span = stored_columns(layout);
  if (__builtin_mul_overflow(layout.batch - 1, layout.stride, &last_matrix) ||
      __builtin_mul_overflow(stored_rows(layout) - 1, layout.ld, &last_row) ||
      __builtin_add_overflow(span, last_row, &span) ||
      __builtin_add_overflow(span, last_matrix, &span)) {
    return std::nullopt;
  }
  return span;
}

/// Whether some later matrix of a batch has a row that meets a row of the first.
bool overlaps_itself(const MatrixLayout& layout) {
  if (is_empty(layout) || layout.batch == 1) return false;
  Lattice distances;
  distances.add(layout.stride, layout.batch - 2);
  distances.add(layout.ld, 2 * (stored_rows(layout) - 1));
  const auto meeting = static_cast<std::int64_t>((stored_rows(layout) - 1) * layout.ld) -
                       static_cast<std::int64_t>(layout.stride);
  const auto slack = static_cast<std::int64_t>(stored_columns(layout) - 1);
  return distances.has_point_in(meeting - slack, meeting + slack);
}

}  // namespace

std::string shape_of(const MatrixLayout& layout) {
  return fmt::format("{} x {}", layout.rows, layout.columns);
}

bool overlap(const AnyMatrix& first, const AnyMatrix& second) {
  if (is_empty(first.layout) || is_empty(second.layout)) return false;
  if (!core::share_allocation(first.bytes, second.bytes)) return false;

  // Counting up from the first view's start and down from the second's end, a common byte is a sum
  // of row and batch steps that bridges the gap to within the two rows' lengths.
  Lattice steps;
  std::size_t slack = 0;
  for (const AnyMatrix* matrix : {&first, &second}) {
    const MatrixLayout& layout = matrix->layout;
    steps.add(layout.stride * matrix->element_size, layout.batch - 1);
    steps.add(layout.ld * matrix->element_size, stored_rows(layout) - 1);
    slack += stored_columns(layout) * matrix->element_size - 1;
  }
  const std::size_t last_byte =
      second.bytes.native_offset() + *span_of(second.layout) * second.element_size - 1;
  const auto gap =
      static_cast<std::int64_t>(last_byte) - static_cast<std::int64_t>(first.bytes.native_offset());
  return steps.has_point_in(gap - static_cast<std::int64_t>(slack), gap);
}

void OperandChecks::fail(const std::string& message) const {
  throw Error(ErrorCode::invalid_argument, fmt::format("{}: {}", operation_, message));
}

void OperandChecks::scalar(Scalar scalar) const {
  if (scalar == Scalar::f64 && !device_.capabilities().fp64) {
    throw Error(ErrorCode::unsupported, fmt::format("{}: {} ({}) has no double precision",
                                                    operation_, device_.id(), device_.name()));
  }
}

void OperandChecks::buffer(std::string_view name, const AnyBuffer& buffer) const {
  if (!buffer.empty() && buffer.device() != device_) {
    fail(fmt::format("{} is on {}, but the queue is on {}", name, buffer.device().id(),
                     device_.id()));
  }
}

void OperandChecks::same_count(std::string_view name, std::size_t count,
                               std::string_view other_name, std::size_t other_count) const {
  if (count != other_count) {
    fail(fmt::format("{} has {} elements, but {} has {}", name, count, other_name, other_count));
  }
}

void OperandChecks::apart(std::string_view name, const Buffer<const std::byte>& buffer,
                          std::string_view output_name,
                          const Buffer<const std::byte>& output) const {
  apart(name, Matrix(buffer, 1, buffer.size()), output_name, output);
}

void OperandChecks::apart_or_same(std::string_view name, const Buffer<const std::byte>& buffer,
                                  std::string_view output_name,
                                  const Buffer<const std::byte>& output) const {
  const bool same = core::share_allocation(buffer, output) &&
                    buffer.native_offset() == output.native_offset() &&
                    buffer.size() == output.size();
  apart(name, same ? Buffer<const std::byte>() : buffer, output_name, output);
}

void OperandChecks::apart(std::string_view name, const AnyMatrix& matrix,
                          std::string_view output_name,
                          const Buffer<const std::byte>& output) const {
  view(name, matrix);
  buffer(output_name, output);
  if (overlap(matrix, Matrix(output, 1, output.size()))) {
    fail(fmt::format("{} overlaps {}", output_name, name));
  }
}

void OperandChecks::view(std::string_view name, const AnyMatrix& matrix) const {
  const MatrixLayout& layout = matrix.layout;
  if (is_empty(layout)) return;
  buffer(name, matrix.bytes);
  if (row_stride(layout) < stored_columns(layout)) {
    fail(fmt::format("{} has stored rows of {} elements, but a leading dimension of {}", name,
                     stored_columns(layout), layout.ld));
  }
  const std::optional<std::size_t> span = span_of(layout);
  const std::size_t size = matrix.bytes.size() / matrix.element_size;
  if (span && *span <= size) return;
  const std::string batch =
      layout.batch == 1 ? "" : fmt::format(", batch {}, stride {}", layout.batch, layout.stride);
  fail(fmt::format("{} ({}, leading dimension {}{}) spans {} elements, but its buffer has {}", name,
                   shape_of(layout), layout.ld, batch,
                   span ? std::to_string(*span) : "more than 2^64", size));
}

void OperandChecks::output(std::string_view name, const AnyMatrix& matrix) const {
  view(name, matrix);
  if (overlaps_itself(matrix.layout)) {
    fail(fmt::format("the matrices of {} ({}, leading dimension {}) overlap at a stride of {}",
                     name, shape_of(matrix.layout), matrix.layout.ld, matrix.layout.stride));
  }
}

void OperandChecks::input(std::string_view name, const AnyMatrix& matrix,
                          std::string_view output_name, const AnyMatrix& output) const {
  if (matrix.layout.batch != 1 && matrix.layout.batch != output.layout.batch) {
    fail(fmt::format("{} is a batch of {}, but {} is a batch of {}", name, matrix.layout.batch,
                     output_name, output.layout.batch));
  }
  view(name, matrix);
  if (overlap(matrix, output)) fail(fmt::format("{} overlaps {}", output_name, name));
}

}  // namespace crosswarp::kernels
