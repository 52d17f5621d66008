// cw::sum and the other reductions: checks, and one pass or two.
#include <crosswarp/reduce.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "core/library_support.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/reduce/tuning.hpp"

namespace crosswarp::kernels {
namespace {

using detail::Reduction;

struct Operation {
  Reduction reduction;
  std::string_view name;
  std::string_view term;  ///< What add_up adds; empty for a search.
  bool greatest = false;
  bool gives_index = false;
};

constexpr Operation operations[] = {
    {Reduction::sum, "sum", "value"},
    {Reduction::asum, "asum", "magnitude"},
    {Reduction::sumsq, "sumsq", "square"},
    {Reduction::dot, "dot", "product"},
    {Reduction::min, "min", ""},
    {Reduction::max, "max", "", true},
    {Reduction::argmin, "argmin", "", false, true},
    {Reduction::argmax, "argmax", "", true, true},
};

struct Element {
  Scalar scalar;
  std::string_view added_as;     ///< add_up's first template argument.
  std::string_view searched_as;  ///< find_extreme's first two.
  std::uint64_t highest_bits;
  std::uint64_t lowest_bits;
};

constexpr Element elements[] = {
    {Scalar::f32, "float", "int, true", 0x7f800000, 0xff800000},
    {Scalar::f64, "double", "long long, true", 0x7ff0000000000000, 0xfff0000000000000},
    {Scalar::i32, "unsigned", "int, false", 0x7fffffff, 0x80000000},
    {Scalar::i64, "unsigned long long", "long long, false", 0x7fffffffffffffff, 0x8000000000000000},
};

Argument pointer_to(const AnyBuffer& buffer) {
  return buffer.empty() ? Argument(nullptr) : Argument::buffer(buffer);
}

/// The passes of one reduction. A pass leaves a result for each chunk of its input.
class Passes {
 public:
  Passes(const Queue& queue, const ReduceTuning& tuning, const Element& element)
      : queue_(queue),
        tuning_(tuning),
        element_(element),
        size_(size_of(element.scalar)),
        width_(std::max<std::size_t>(1, tuning.load_bytes / size_)) {}

  void add_up(std::string_view term, const AnyBuffer& x, const AnyBuffer& y,
              const AnyBuffer& out) const {
    const auto pass = [&](std::string_view kind, const AnyBuffer& from, const AnyBuffer& factors,
                          std::size_t chunk, const AnyBuffer& to) {
      const bool aligned = is_aligned(from) && (factors.empty() || is_aligned(factors));
      queue_.launch(kernel("add_up", fmt::format("{}, Term::{}", element_.added_as, kind), aligned),
                    shape(from, chunk), count(from), chunk, pointer_to(from), pointer_to(factors),
                    pointer_to(to));
    };
    const std::size_t chunk = chunk_for(x);
    if (count(x) <= chunk) return pass(term, x, y, chunk, out);
    const auto totals = queue_.scratch<std::byte>(divide_up(count(x), chunk) * size_);
    pass(term, x, y, chunk, totals);
    pass("value", totals, {}, count(totals), out);
  }

  /// One of `value_out` and `index_out` is empty.
  void search(bool greatest, const AnyBuffer& x, const AnyBuffer& value_out,
              const AnyBuffer& index_out) const {
    const auto pass = [&](const AnyBuffer& from, const AnyBuffer& from_indices, std::size_t chunk,
                          const AnyBuffer& to, const AnyBuffer& to_indices) {
      queue_.launch(kernel("find_extreme", element_.searched_as, is_aligned(from)),
                    shape(from, chunk), count(from), chunk, int{greatest}, pointer_to(from),
                    pointer_to(from_indices), pointer_to(to), pointer_to(to_indices));
    };
    const std::size_t chunk = chunk_for(x);
    if (count(x) <= chunk) return pass(x, {}, chunk, value_out, index_out);
    const std::size_t blocks = divide_up(count(x), chunk);
    const auto winners = queue_.scratch<std::byte>(blocks * size_);
    const auto indices = queue_.scratch<std::int64_t>(index_out.empty() ? 0 : blocks);
    pass(x, {}, chunk, winners, indices);
    pass(winners, indices, blocks, value_out, index_out);
  }

 private:
  std::size_t count(const AnyBuffer& buffer) const { return buffer.size_bytes() / size_; }

  bool is_aligned(const AnyBuffer& buffer) const {
    return width_ > 1 && core::alignment_of(buffer) >= tuning_.load_bytes;
  }

  std::size_t chunk_for(const AnyBuffer& input) const {
    const std::size_t round = tuning_.threads * tuning_.loads * width_;
    return round *
           std::max(tuning_.least_rounds, divide_up(count(input), tuning_.most_blocks * round));
  }

  Launch shape(const AnyBuffer& input, std::size_t chunk) const {
    return {.grid = divide_up(count(input), chunk), .block = tuning_.threads};
  }

  const Kernel& kernel(std::string_view name, std::string_view what, bool aligned) const {
    return embedded_kernel(
        queue_.device(), "reduce", name,
        fmt::format("{}, {}, {}, {}, {}", what, tuning_.threads, tuning_.loads, width_, aligned));
  }

  const Queue& queue_;
  const ReduceTuning& tuning_;
  const Element& element_;
  std::size_t size_;
  std::size_t width_;
};

void write_empty_result(const Queue& queue, const Operation& operation, const Element& element,
                        const Buffer<std::byte>& result) {
  std::uint64_t bits = operation.greatest ? element.lowest_bits : element.highest_bits;
  if (operation.gives_index) bits = ~std::uint64_t{0};
  if (!operation.term.empty()) bits = 0;
  if (result.size() == sizeof bits) {
    queue.fill(result.as<std::uint64_t>(), bits);
  } else {
    queue.fill(result.as<std::uint32_t>(), static_cast<std::uint32_t>(bits));
  }
}

void check_input(const OperandChecks& checks, std::string_view name,
                 const Buffer<const std::byte>& input, const Buffer<std::byte>& result) {
  checks.input(name, Matrix(input, 1, input.size()), "out", Matrix(result, 1, result.size()));
}

void run_reduction(const Queue& queue, Reduction reduction, Scalar scalar,
                   const Buffer<const std::byte>& x, const Buffer<const std::byte>& y,
                   const Buffer<std::byte>& out) {
  const Operation& operation = *std::ranges::find(operations, reduction, &Operation::reduction);
  const Element& element = *std::ranges::find(elements, scalar, &Element::scalar);
  const std::size_t size = size_of(scalar);

  const OperandChecks checks(operation.name, queue.device());
  checks.scalar(scalar);
  if (out.empty()) checks.fail("out must have room for the result, but it is empty");
  checks.buffer("out", out);
  const auto result = out.slice(0, operation.gives_index ? sizeof(std::int64_t) : size);
  if (reduction == Reduction::dot && x.size() != y.size()) {
    checks.fail(fmt::format("x has {} elements, but y has {}", x.size() / size, y.size() / size));
  }
  check_input(checks, reduction == Reduction::dot ? "x" : "the input", x, result);
  check_input(checks, "y", y, result);

  const Passes passes(queue, row_for(queue.device(), reduce_tunings), element);
  if (x.empty()) {
    write_empty_result(queue, operation, element, result);
  } else if (!operation.term.empty()) {
    passes.add_up(operation.term, x, y, result);
  } else if (operation.gives_index) {
    passes.search(operation.greatest, x, {}, result);
  } else {
    passes.search(operation.greatest, x, result, {});
  }
}

}  // namespace
}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::reduce(const Queue& queue, Reduction reduction, Scalar scalar,
                    const Buffer<const std::byte>& x, const Buffer<const std::byte>& y,
                    const Buffer<std::byte>& out) {
  kernels::run_reduction(queue, reduction, scalar, x, y, out);
}

}  // namespace crosswarp::inline v0
