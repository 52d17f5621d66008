// An expression as the kernels take it: the text of a device function, and its operands.
#pragma once

#include <crosswarp/queue.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kernels/expression/node.hpp"

namespace crosswarp::kernels {

/// "unsigned char", "long long", "half".
std::string_view spelled_type(Scalar scalar);

class ScalarSet {
 public:
  explicit ScalarSet(Scalar first) { add(first); }

  void add(Scalar scalar) { bits_ |= 1U << static_cast<unsigned>(scalar); }
  bool has(Scalar scalar) const { return (bits_ >> static_cast<unsigned>(scalar) & 1) != 0; }

 private:
  unsigned bits_ = 0;
};

/// The headers "formula", and "narrow_types", which declares those of `types`.
std::map<std::string, std::string> headers_for(ScalarSet types, const std::string& formula);

/// An instance of the kernel in `family`/`name`.cu, which includes those headers.
/// It is compiled for `block` already, so that a launch cannot fail on that once an array
/// has been given up for overwriting.
const Kernel& prepared_kernel(const Device& device, std::string_view family, std::string_view name,
                              const std::string& instance, ScalarSet types,
                              const std::string& formula, Dim3 block);

/// It refers to the expression, which must outlive it. A part that the expression has several times
/// is computed once, and a buffer is read once.
class Formula {
 public:
  struct Operand {
    const core::ExpressionNode* node;
    Buffer<std::byte> memory;  ///< An array's is set by `place`.

    bool is_number() const { return node->kind == core::ExpressionNode::Kind::number; }
  };

  explicit Formula(const core::ExpressionNode& root);

  const std::vector<Operand>& operands() const { return operands_; }
  /// The operands and the operations.
  std::size_t size() const { return next_variable_; }
  /// The largest element that is read or given.
  std::size_t widest_element() const;
  /// Whether the memory of every operand starts at a multiple of `width` elements.
  bool is_aligned(std::size_t width) const;

  /// Checks that the device can compute the formula and that all operands have `count` elements,
  /// which `counted` names in an error. Finds the arrays' memory, without touching their contents.
  void place(std::string_view operation, const Device& device, std::string_view counted,
             std::size_t count);
  /// Brings the arrays up to date for the queue, and appends the operands to a launch's arguments.
  void bind(const Queue& queue, std::vector<Argument>& arguments) const;

  /// The instance `name<arguments, operands' types>` of expression/`name`.cu, ready for `block`.
  const Kernel& kernel(const Device& device, std::string_view name, std::string_view arguments,
                       Dim3 block) const;

 private:
  /// Gives the number of the variable that holds the node's value.
  std::size_t visit(const core::ExpressionNode& node);
  std::size_t add_operand(const core::ExpressionNode& node);

  Scalar type_;
  std::vector<Operand> operands_;
  std::unordered_map<const core::ExpressionNode*, std::size_t> variables_;
  std::string parameters_, statements_, operand_types_;
  std::size_t next_variable_ = 0;
  ScalarSet types_;
};

/// The number of elements of a buffer's or an array's node.
std::size_t element_count(const core::ExpressionNode& leaf);

}  // namespace crosswarp::kernels
