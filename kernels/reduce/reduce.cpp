// cw::sum and the other reductions: checks, and one pass or two.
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

// In the order of Reduction.
constexpr ReduceOperation operations[] = {
    {"sum", "value"},  {"asum", "magnitude"},       {"sumsq", "square"},        {"min", ""},
    {"max", "", true}, {"argmin", "", false, true}, {"argmax", "", true, true},
};
constexpr ReduceOperation dot_product{"dot", "product"};

constexpr ReduceElement elements[] = {
    {Scalar::f32, "float", "int, true", 0x7f800000, 0xff800000},
    {Scalar::f64, "double", "long long, true", 0x7ff0000000000000, 0xfff0000000000000},
    {Scalar::i32, "unsigned", "int, false", 0x7fffffff, 0x80000000},
    {Scalar::i64, "unsigned long long", "long long, false", 0x7fffffffffffffff, 0x8000000000000000},
};

std::size_t load_width(const ReduceTuning& tuning, const ReduceElement& element) {
  return std::max<std::size_t>(1, tuning.load_bytes / size_of(element.scalar));
}

std::string sum_arguments(const ReduceElement& element, std::string_view term) {
  return fmt::format("{}, Term::{}", element.added_as, term);
}

/// `what` is the arguments that say what a kernel computes.
std::string pass_arguments(const ReduceTuning& tuning, const ReduceElement& element,
                           std::string_view what, bool aligned) {
  return fmt::format("{}, {}, {}, {}, {}", what, tuning.threads, tuning.loads,
                     load_width(tuning, element), aligned);
}

void add_pass_instances(Instances& all, const ReduceElement& element, std::string_view name,
                        std::string_view what) {
  for (const ReduceTuning& row : default_rows(reduce_tunings)) {
    for (const bool aligned : {false, load_width(row, element) > 1}) {
      all.push_back(
          {row.device, "reduce", name, pass_arguments(row, element, what, aligned), row.threads});
    }
  }
}

/// The passes of one reduction. A pass leaves a result for each chunk of its input.
class Passes {
 public:
  Passes(const Queue& queue, const ReduceTuning& tuning, const ReduceElement& element)
      : queue_(queue),
        tuning_(tuning),
        element_(element),
        size_(size_of(element.scalar)),
        width_(load_width(tuning, element)) {}

  void add_chunks(std::string_view term, const AnyBuffer& x, const AnyBuffer& y, std::size_t chunk,
                  const AnyBuffer& totals) const {
    const bool aligned = is_aligned(x) && (y.empty() || is_aligned(y));
    queue_.launch(kernel("add_up", sum_arguments(element_, term), aligned), shape(x, chunk),
                  count(x), chunk, pointer_to(x), pointer_to(y), pointer_to(totals));
  }

  void add_up(std::string_view term, const AnyBuffer& x, const AnyBuffer& y,
              const AnyBuffer& out) const {
    const std::size_t chunk = chunk_for(x);
    if (count(x) <= chunk) return add_chunks(term, x, y, chunk, out);
    const auto totals = queue_.scratch<std::byte>(divide_up(count(x), chunk) * size_);
    add_chunks(term, x, y, chunk, totals);
    add_chunks("value", totals, {}, count(totals), out);
  }

  void search_chunks(bool greatest, const AnyBuffer& from, const AnyBuffer& from_indices,
                     std::size_t chunk, const AnyBuffer& to, const AnyBuffer& to_indices) const {
    queue_.launch(kernel("find_extreme", element_.searched_as, is_aligned(from)),
                  shape(from, chunk), count(from), chunk, int{greatest}, pointer_to(from),
                  pointer_to(from_indices), pointer_to(to), pointer_to(to_indices));
  }

  /// One of `value_out` and `index_out` is empty.
  void search(bool greatest, const AnyBuffer& x, const AnyBuffer& value_out,
              const AnyBuffer& index_out) const {
    const std::size_t chunk = chunk_for(x);
    if (count(x) <= chunk) return search_chunks(greatest, x, {}, chunk, value_out, index_out);
    const std::size_t blocks = divide_up(count(x), chunk);
    const auto winners = queue_.scratch<std::byte>(blocks * size_);
    const auto indices = queue_.scratch<std::int64_t>(index_out.empty() ? 0 : blocks);
    search_chunks(greatest, x, {}, chunk, winners, indices);
    search_chunks(greatest, winners, indices, blocks, value_out, index_out);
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
    return embedded_kernel(queue_.device(), "reduce", name,
                           pass_arguments(tuning_, element_, what, aligned));
  }

  const Queue& queue_;
  const ReduceTuning& tuning_;
  const ReduceElement& element_;
  std::size_t size_;
  std::size_t width_;
};

const ReduceTuning& tuning_for(const Device& device) {
  return row_for(device, "reduce", reduce_tunings);
}

/// Only a dot product has `y`.
void run_reduction(const Queue& queue, const ReduceOperation& operation, Scalar scalar,
                   const Buffer<const std::byte>& x, const Buffer<const std::byte>& y,
                   const Buffer<std::byte>& out) {
  const ReduceElement& element = element_for(scalar);
  const std::size_t size = size_of(scalar);
  const bool is_dot = &operation == &dot_product;

  const OperandChecks checks(operation.name, queue.device());
  checks.scalar(scalar);
  if (out.empty()) checks.fail("out must have room for the result, but it is empty");
  checks.buffer("out", out);
  const auto result = out.slice(0, operation.gives_index ? sizeof(std::int64_t) : size);
  if (is_dot) checks.same_count("x", x.size() / size, "y", y.size() / size);
  checks.apart(is_dot ? "x" : "the input", x, "out", result);
  checks.apart("y", y, "out", result);

  const Passes passes(queue, tuning_for(queue.device()), element);
  if (x.empty()) {
    write_identities(queue, operation, element, result);
  } else if (!operation.term.empty()) {
    passes.add_up(operation.term, x, y, result);
  } else if (operation.gives_index) {
    passes.search(operation.greatest, x, {}, result);
  } else {
    passes.search(operation.greatest, x, result, {});
  }
}

Trial sum_trial(const Queue& queue) {
  const auto in = random_elements(queue, Scalar::i32, trial_length(queue.device()), 1);
  const Buffer<std::byte> out(queue.device(), sizeof(std::int32_t));
  const auto run = [=](std::size_t row) {
    Passes(queue, reduce_tunings[row], element_for(Scalar::i32)).add_up("value", in, {}, out);
  };
  return {run, out};
}

}  // namespace

const ReduceOperation& operation_for(Reduction reduction) {
  const auto index = static_cast<std::size_t>(reduction);
  if (index >= std::size(operations)) {
    throw Error(ErrorCode::invalid_argument, fmt::format("there is no Reduction {}", index));
  }
  return operations[index];
}

const ReduceElement& element_for(Scalar scalar) {
  if (scalar == Scalar::u32) scalar = Scalar::i32;
  if (scalar == Scalar::u64) scalar = Scalar::i64;
  return *std::ranges::find(elements, scalar, &ReduceElement::scalar);
}

void write_identities(const Queue& queue, const ReduceOperation& operation,
                      const ReduceElement& element, const Buffer<std::byte>& results) {
  std::uint64_t bits = operation.greatest ? element.lowest_bits : element.highest_bits;
  if (operation.gives_index) bits = ~std::uint64_t{0};
  if (!operation.term.empty()) bits = 0;
  if (operation.gives_index || size_of(element.scalar) == sizeof bits) {
    queue.fill(results.as<std::uint64_t>(), bits);
  } else {
    queue.fill(results.as<std::uint32_t>(), static_cast<std::uint32_t>(bits));
  }
}

void search_winners(const Queue& queue, const ReduceOperation& operation, Scalar scalar,
                    const AnyBuffer& winners, const AnyBuffer& indices, const AnyBuffer& result) {
  Passes(queue, tuning_for(queue.device()), element_for(scalar))
      .search_chunks(operation.greatest, winners, indices, winners.size_bytes() / size_of(scalar),
                     operation.gives_index ? AnyBuffer() : result,
                     operation.gives_index ? result : AnyBuffer());
}

void add_up_chunks(const Queue& queue, Scalar scalar, const AnyBuffer& in, std::size_t chunk,
                   const AnyBuffer& totals) {
  Passes(queue, tuning_for(queue.device()), element_for(scalar))
      .add_chunks("value", in, {}, chunk, totals);
}

void add_chunk_sum_instances(Instances& all, Scalar scalar) {
  const ReduceElement& element = element_for(scalar);
  add_pass_instances(all, element, "add_up", sum_arguments(element, "value"));
}

void add_reduce_instances(Instances& all, Scalar scalar) {
  const ReduceElement& element = element_for(scalar);
  for (const ReduceOperation& operation : operations) {
    if (operation.term.empty()) continue;
    add_pass_instances(all, element, "add_up", sum_arguments(element, operation.term));
  }
  add_pass_instances(all, element, "add_up", sum_arguments(element, dot_product.term));
  add_pass_instances(all, element, "find_extreme", element.searched_as);
}

std::vector<Tunable> reduce_tunables(const Device& device) {
  return {tunable_rows(device, "reduce", reduce_tunings, sum_trial)};
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::reduce(const Queue& queue, Reduction reduction, Scalar scalar,
                    const Buffer<const std::byte>& in, const Buffer<std::byte>& out) {
  kernels::run_reduction(queue, kernels::operation_for(reduction), scalar, in, {}, out);
}

void detail::dot(const Queue& queue, Scalar scalar, const Buffer<const std::byte>& x,
                 const Buffer<const std::byte>& y, const Buffer<std::byte>& out) {
  kernels::run_reduction(queue, kernels::dot_product, scalar, x, y, out);
}

}  // namespace crosswarp::inline v0
