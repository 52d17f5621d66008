// The nodes that expressions are made of. They never change, so expressions share them.
#pragma once

#include <crosswarp/expression.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/access.hpp"
#include "core/array_state.hpp"

namespace crosswarp::core {

struct ExpressionNode {
  enum class Kind : std::uint8_t { number, buffer, array, function };

  Kind kind;
  Scalar type;
  std::uint64_t bits = 0;  ///< Of a number.
  Buffer<std::byte> buffer;
  std::shared_ptr<ArrayState> array;
  std::string function;  ///< Its name in operations.cuh.
  std::vector<std::shared_ptr<const ExpressionNode>> arguments;
  std::size_t depth = 0;
};

inline const ExpressionNode& root_of(const detail::AnyExpression& expression) {
  return Access::state(expression, "expression");
}

}  // namespace crosswarp::core
