// cw::assign and the reductions of expressions.
#include <crosswarp/evaluate.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "core/library_support.hpp"
#include "kernels/expression/formula.hpp"
#include "kernels/expression/tuning.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/reduce/operations.hpp"

namespace crosswarp::kernels {
namespace {

/// How one launch walks over a formula's elements, of which there is at least one.
struct FormulaWalk {
  FormulaWalk(const Device& device, std::span<const ExpressionTuning> table, const Formula& formula,
              std::size_t count)
      : tuning(*std::ranges::find(table, class_of(device), &ExpressionTuning::device)),
        loads(formula.size() > longest_unrolled_formula ? 1 : tuning.loads),
        width(std::max<std::size_t>(1, tuning.load_bytes / formula.widest_element())),
        aligned(width > 1 && formula.is_aligned(width)) {
    const std::size_t round = tuning.threads * tuning.loads * width;
    chunk = round * std::max(tuning.least_rounds, divide_up(count, tuning.most_blocks * round));
    blocks = divide_up(count, chunk);
  }

  /// The kernels' template argument.
  std::string round() const {
    return fmt::format("Round<{}, {}, {}, {}>", tuning.threads, loads, width, aligned);
  }
  Launch shape() const { return {.grid = blocks, .block = tuning.threads}; }

  const ExpressionTuning& tuning;
  std::size_t loads;
  std::size_t width;
  bool aligned;
  std::size_t chunk;
  std::size_t blocks;
};

void run_assignment(const Queue& queue, const core::ExpressionNode& to,
                    const core::ExpressionNode& from) {
  const Device device = queue.device();
  const OperandChecks checks("assign", device);
  const std::size_t count = element_count(to);
  Formula formula(from);
  formula.place("assign", device, "the destination", count);
  if (count == 0) return;
  const Buffer<std::byte> out = to.array ? to.array->reserve(device) : to.buffer;
  checks.buffer("the destination", out);
  bool in_place = false;
  for (const Formula::Operand& operand : formula.operands()) {
    checks.apart_or_same("an input", operand.memory, "the destination", out);
    in_place |= core::share_allocation(operand.memory, out) &&
                operand.memory.native_offset() == out.native_offset();
  }

  FormulaWalk walk(device, assign_tunings, formula, count);
  walk.aligned = walk.aligned && core::alignment_of(out) >= walk.width * size_of(to.type);
  const std::size_t streamed = walk.tuning.streamed_bytes;
  const bool streams = !in_place && streamed != 0 && out.size() >= streamed;
  const Kernel& kernel = formula.kernel(
      device, "assign_formula",
      fmt::format("{}, {}, {}", spelled_type(to.type), streams, walk.round()), walk.tuning.threads);
  std::vector<Argument> arguments{count, walk.chunk, pointer_to(out)};
  formula.bind(queue, arguments);
  if (to.array) to.array->acquire(queue, core::Intent::overwrite);
  queue.launch_list(kernel, walk.shape(), arguments);
}

void add_up_formula(const Queue& queue, const ReduceOperation& operation, Scalar scalar,
                    const Formula& formula, std::size_t count, const Buffer<std::byte>& result) {
  const FormulaWalk walk(queue.device(), fused_reduce_tunings, formula, count);
  const Kernel& kernel = formula.kernel(
      queue.device(), "add_up_formula",
      fmt::format("{}, Term::{}, {}", element_for(scalar).added_as, operation.term, walk.round()),
      walk.tuning.threads);
  const auto totals =
      walk.blocks == 1 ? result : queue.scratch<std::byte>(walk.blocks * size_of(scalar));
  std::vector<Argument> arguments{count, walk.chunk, pointer_to(totals)};
  formula.bind(queue, arguments);
  queue.launch_list(kernel, walk.shape(), arguments);
  if (walk.blocks > 1) detail::reduce(queue, Reduction::sum, scalar, totals, result);
}

void search_formula(const Queue& queue, const ReduceOperation& operation, Scalar scalar,
                    const Formula& formula, std::size_t count, const Buffer<std::byte>& result) {
  const FormulaWalk walk(queue.device(), fused_reduce_tunings, formula, count);
  const Kernel& kernel = formula.kernel(
      queue.device(), "search_formula",
      fmt::format("{}, {}", element_for(scalar).searched_as, walk.round()), walk.tuning.threads);
  const auto winners = queue.scratch<std::byte>(walk.blocks * size_of(scalar));
  const auto indices = queue.scratch<std::int64_t>(walk.blocks);
  std::vector<Argument> arguments{count, walk.chunk, int{operation.greatest}, pointer_to(winners),
                                  pointer_to(indices)};
  formula.bind(queue, arguments);
  queue.launch_list(kernel, walk.shape(), arguments);
  search_winners(queue, operation, scalar, winners, indices, result);
}

void run_fused_reduction(const Queue& queue, Reduction reduction, const core::ExpressionNode& in,
                         const Buffer<std::byte>& out) {
  const ReduceOperation& operation = operation_for(reduction);
  const OperandChecks checks(operation.name, queue.device());
  if (out.empty()) checks.fail("out must have room for the result, but it is empty");
  const auto result = out.slice(0, operation.gives_index ? sizeof(std::int64_t) : size_of(in.type));

  Formula formula(in);
  const auto first = std::ranges::find(formula.operands(), false, &Formula::Operand::is_number);
  const std::size_t count = first == formula.operands().end() ? 0 : element_count(*first->node);
  formula.place(operation.name, queue.device(), "input 1", count);
  for (const Formula::Operand& operand : formula.operands()) {
    checks.apart("an input", operand.memory, "out", result);
  }

  if (count == 0) {
    write_identities(queue, operation, element_for(in.type), result);
  } else if (in.array) {
    detail::reduce(queue, reduction, in.type, in.array->acquire(queue, core::Intent::read), result);
  } else if (!operation.term.empty()) {
    add_up_formula(queue, operation, in.type, formula, count, result);
  } else {
    search_formula(queue, operation, in.type, formula, count, result);
  }
}

}  // namespace
}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::assign(const Queue& queue, const AnyExpression& to, const AnyExpression& from) {
  kernels::run_assignment(queue, core::root_of(to), core::root_of(from));
}

void detail::reduce(const Queue& queue, Reduction reduction, const AnyExpression& in,
                    const Buffer<std::byte>& out) {
  kernels::run_fused_reduction(queue, reduction, core::root_of(in), out);
}

Queue detail::queue_near(const AnyExpression& read, const AnyExpression* written) {
  std::vector<core::ArrayState*> arrays;
  const kernels::Formula formula(core::root_of(read));
  for (const kernels::Formula::Operand& operand : formula.operands()) {
    if (operand.is_number()) continue;
    if (!operand.node->array) {
      throw Error(ErrorCode::invalid_argument,
                  "an expression with a Buffer needs a queue; only Arrays know theirs");
    }
    arrays.push_back(operand.node->array.get());
  }
  if (arrays.empty() && written != nullptr) arrays.push_back(core::root_of(*written).array.get());
  return core::queue_near(arrays);
}

}  // namespace crosswarp::inline v0
