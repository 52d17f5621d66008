// Walks an expression's tree to write its text and gather its operands.
#include "kernels/expression/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/library_support.hpp"
#include "kernels/bundled.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/sources.hpp"

namespace crosswarp::kernels {
namespace {

using core::ExpressionNode;

// OpenCL promises 1024 bytes of arguments. A pointer takes 16 with its offset, and any number 8.
constexpr std::size_t most_operand_bytes = 896;

bool same_elements(const ExpressionNode& first, const ExpressionNode& second) {
  if (first.kind != second.kind || first.type != second.type) return false;
  if (first.kind == ExpressionNode::Kind::array) return first.array == second.array;
  return core::share_allocation(first.buffer, second.buffer) &&
         first.buffer.native_offset() == second.buffer.native_offset() &&
         first.buffer.size() == second.buffer.size();
}

}  // namespace

std::string_view spelled_type(Scalar scalar) {
  switch (scalar) {
    case Scalar::i8: return "signed char";
    case Scalar::i64: return "long long";
    case Scalar::u64: return "unsigned long long";
    case Scalar::bf16: return "nv_bfloat16";
    default: return name_of(scalar);
  }
}

std::size_t element_count(const ExpressionNode& leaf) {
  return leaf.array ? leaf.array->size() : leaf.buffer.size() / size_of(leaf.type);
}

Formula::Formula(const ExpressionNode& root) : type_(root.type), types_(root.type) {
  const std::size_t result = visit(root);
  fmt::format_to(std::back_inserter(statements_), "  return v{};\n", result);
}

std::size_t Formula::visit(const ExpressionNode& node) {
  if (const auto known = variables_.find(&node); known != variables_.end()) return known->second;
  types_.add(node.type);
  if (node.kind != ExpressionNode::Kind::function) {
    const std::size_t variable = add_operand(node);
    return variables_[&node] = variable;
  }
  std::string arguments;
  for (const auto& argument : node.arguments) {
    const std::size_t variable = visit(*argument);
    arguments.append(arguments.empty() ? "v" : ", v").append(std::to_string(variable));
  }
  fmt::format_to(std::back_inserter(statements_), "  const {} v{} = {}({});\n",
                 spelled_type(node.type), next_variable_, node.function, arguments);
  return variables_[&node] = next_variable_++;
}

std::size_t Formula::add_operand(const ExpressionNode& node) {
  const Operand added{&node, node.buffer};
  std::size_t bytes = added.is_number() ? 8 : 16;
  for (const Operand& operand : operands_) {
    if (!added.is_number() && same_elements(*operand.node, node))
      return variables_.at(operand.node);
    bytes += operand.is_number() ? 8 : 16;
  }
  if (bytes > most_operand_bytes) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("an expression may have {} numbers, where a buffer or an array counts "
                            "as two; assign a part of it first",
                            most_operand_bytes / 8));
  }
  const std::string_view type = spelled_type(node.type);
  fmt::format_to(std::back_inserter(parameters_), "{}{} v{}", operands_.empty() ? "" : ", ", type,
                 next_variable_);
  operand_types_.append(", ").append(type).append(added.is_number() ? "" : " const*");
  operands_.push_back(added);
  return next_variable_++;
}

std::size_t Formula::widest_element() const {
  std::size_t widest = size_of(type_);
  for (const Operand& operand : operands_) {
    if (!operand.is_number()) widest = std::max(widest, size_of(operand.node->type));
  }
  return widest;
}

bool Formula::is_aligned(std::size_t width) const {
  return std::ranges::all_of(operands_, [&](const Operand& operand) {
    return core::alignment_of(operand.memory) >= width * size_of(operand.node->type);
  });
}

void Formula::place(std::string_view operation, const Device& device, std::string_view counted,
                    std::size_t count) {
  const OperandChecks checks(operation, device);
  if (types_.has(Scalar::f64)) checks.scalar(Scalar::f64);
  std::size_t ordinal = 0;
  for (Operand& operand : operands_) {
    if (operand.is_number()) continue;
    const std::string name = "input " + std::to_string(++ordinal);
    checks.same_count(counted, count, name, element_count(*operand.node));
    checks.buffer(name, operand.memory);
    if (operand.node->array) operand.memory = operand.node->array->reserve(device);
  }
}

void Formula::bind(const Queue& queue, std::vector<Argument>& arguments) const {
  for (const Operand& operand : operands_) {
    const ExpressionNode& node = *operand.node;
    if (node.array) node.array->acquire(queue, core::Intent::read);
    arguments.push_back(operand.is_number() ? Argument::bytes(&node.bits, size_of(node.type))
                                            : pointer_to(operand.memory));
  }
}

const Kernel& Formula::kernel(const Device& device, std::string_view name,
                              std::string_view arguments, Dim3 block) const {
  const std::string instance = fmt::format("{}<{}{}>", name, arguments, operand_types_);
  const std::string function =
      fmt::format("{} formula({}) {{\n{}}}\n", spelled_type(type_), parameters_, statements_);
  return prepared_kernel(device, "expression", name, instance, types_, function, block);
}

std::map<std::string, std::string> headers_for(ScalarSet types, const std::string& formula) {
  // These two headers take longer to parse than all the rest.
  std::string includes;
  if (types.has(Scalar::f16)) includes += "#include <cuda_fp16.h>\n";
  if (types.has(Scalar::bf16)) includes += "#include <cuda_bf16.h>\n";
  return {{"narrow_types", includes}, {"formula", formula}};
}

const Kernel& prepared_kernel(const Device& device, std::string_view family, std::string_view name,
                              const std::string& instance, ScalarSet types,
                              const std::string& formula, Dim3 block) {
  return core::library_kernel(device, instance + formula, [&] {
    // A formula is known only at run time, so no bundle has it.
    const Kernel kernel =
        formula.empty()
            ? make_instance(device, family, name, instance, headers_for(types, ""))
            : embedded_program(device, family, name, headers_for(types, formula)).kernel(instance);
    kernel.prepare(block);
    return kernel;
  });
}

}  // namespace crosswarp::kernels
