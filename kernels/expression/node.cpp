// Building expressions.
#include "kernels/expression/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "kernels/expression/formula.hpp"

namespace crosswarp::inline v0::detail {
namespace {

using core::ExpressionNode;

// Nodes are walked and destroyed by recursion.
constexpr std::size_t deepest_expression = 500;

auto shared_node(ExpressionNode node) {
  return std::make_shared<const ExpressionNode>(std::move(node));
}

}  // namespace

AnyExpression::AnyExpression(Scalar type, const AnyBuffer& buffer)
    : state_(shared_node({.kind = ExpressionNode::Kind::buffer,
                          .type = type,
                          .buffer = core::Access::typed<std::byte>(buffer)})) {}

AnyExpression::AnyExpression(Scalar type, const AnyArray& array)
    : state_(shared_node({.kind = ExpressionNode::Kind::array,
                          .type = type,
                          .array = core::state_of_array(array).shared_from_this()})) {}

AnyExpression::AnyExpression(Scalar type, const void* number) {
  ExpressionNode node{.kind = ExpressionNode::Kind::number, .type = type};
  std::memcpy(&node.bits, number, size_of(type));
  state_ = shared_node(std::move(node));
}

AnyExpression::AnyExpression(Scalar type, std::string_view function,
                             std::initializer_list<AnyExpression> arguments) {
  ExpressionNode node{
      .kind = ExpressionNode::Kind::function, .type = type, .function = std::string(function)};
  node.arguments.reserve(arguments.size());
  for (const AnyExpression& argument : arguments) {
    node.depth = std::max(node.depth, core::root_of(argument).depth + 1);
    node.arguments.push_back(argument.state_);
  }
  if (node.depth > deepest_expression) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("an expression may be {} operations deep; assign a part of it first",
                            deepest_expression));
  }
  state_ = shared_node(std::move(node));
}

AnyExpression AnyExpression::converted(Scalar type) const {
  if (core::root_of(*this).type == type) return *this;
  return {type, "convert<" + std::string(kernels::spelled_type(type)) + ">", {*this}};
}

}  // namespace crosswarp::inline v0::detail
