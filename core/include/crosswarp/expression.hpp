// Element-wise expressions over buffers, arrays and numbers, such as `abs(x - y) * 0.5f`.
//
// Writing one computes nothing; evaluate.hpp runs it as one kernel. Types follow C++, but halves
// count as floats, and a floating-point number takes the type of the floats that it meets. Integers
// wrap around, dividing one by zero gives zero, and a shift takes its count modulo the width.
#pragma once

#include <crosswarp/array.hpp>
#include <crosswarp/buffer.hpp>
#include <crosswarp/half.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

namespace crosswarp::inline v0 {
namespace detail {

/// What all expressions have in common.
class CROSSWARP_API AnyExpression {
 public:
  AnyExpression(Scalar type, const AnyBuffer& buffer);
  AnyExpression(Scalar type, const AnyArray& array);
  /// A number, which is copied.
  AnyExpression(Scalar type, const void* number);
  /// The device function of that name. Throws if the expression grows too deep.
  AnyExpression(Scalar type, std::string_view function,
                std::initializer_list<AnyExpression> arguments);

  /// The expression as another type, which is itself if it has that type.
  AnyExpression converted(Scalar type) const;

 private:
  friend core::Access;

  std::shared_ptr<const core::ExpressionNode> state_;
};

}  // namespace detail

/// An expression whose elements are `T`s. It keeps its operands alive, and reads them when it runs.
template <typename T>
class Expression : public detail::AnyExpression {
 public:
  using value_type = T;

  explicit Expression(AnyExpression untyped) : AnyExpression(std::move(untyped)) {}
};

namespace detail {

template <typename T>
concept Number = (std::is_arithmetic_v<T> || std::is_class_v<T>) && scalar_of<T>() != Scalar::none;

/// A buffer, an array or an expression of numbers.
template <typename X>
concept Elements = (std::is_base_of_v<AnyBuffer, X> || std::is_base_of_v<AnyArray, X> ||
                    std::is_base_of_v<AnyExpression, X>) &&
                   Number<typename X::value_type>;

template <typename X>
concept Operand = Elements<X> || Number<X>;

template <typename... Xs>
concept Operands = (Elements<Xs> || ...) && (Operand<Xs> && ...);

template <typename X>
struct ElementOf {
  using Type = X;
};
template <Elements X>
struct ElementOf<X> {
  using Type = typename X::value_type;
};

/// The type that an operand computes in.
template <typename X>
using Promoted = decltype(+std::declval<typename ElementOf<X>::Type>());

/// The same among others, where a double that is only a number does not widen floats.
template <typename X, typename... Xs>
using PromotedAmong =
    std::conditional_t<std::is_same_v<X, double> &&
                           ((Elements<Xs> && std::is_floating_point_v<Promoted<Xs>>) || ...),
                       float, Promoted<X>>;

template <typename... Xs>
using Common = std::common_type_t<PromotedAmong<Xs, Xs...>...>;

/// The type that a function of real numbers computes in.
template <typename... Xs>
using Real = std::conditional_t<std::is_integral_v<Common<Xs...>>, double, Common<Xs...>>;

template <typename... Xs>
concept IntegerOperands = Operands<Xs...> && std::is_integral_v<Common<Xs...>>;

/// An operand as an expression of `T`s.
template <typename T, typename X>
AnyExpression operand_as(const X& x) {
  if constexpr (std::is_base_of_v<AnyExpression, X>) {
    return x.converted(scalar_of<T>());
  } else if constexpr (Elements<X>) {
    return AnyExpression(scalar_of<typename X::value_type>(), x).converted(scalar_of<T>());
  } else {
    // A number is converted here, so that a double reaches no device that lacks them. The host's
    // conversion of a float to an integer may be undefined, so that one is left to the device.
    using Sent = std::conditional_t<
        std::is_class_v<T>, float,
        std::conditional_t<std::is_floating_point_v<Promoted<X>> && std::is_integral_v<T>,
                           Promoted<X>, T>>;
    const auto number = static_cast<Sent>(x);
    return AnyExpression(scalar_of<Sent>(), &number).converted(scalar_of<T>());
  }
}

template <typename Result, typename Argument, typename... Xs>
Expression<Result> applied(std::string_view function, const Xs&... xs) {
  return Expression<Result>({scalar_of<Result>(), function, {operand_as<Argument>(xs)...}});
}

}  // namespace detail

// The operators and functions, which mean for each element what they do in C++ or in <cmath>.
// A row has the name here, that in device code, the result's type and the operands' type.
#define CROSSWARP_UNARY(name, function, Result, Argument, Concept) \
  template <typename A>                                            \
    requires detail::Concept<A>                                    \
  auto name(const A& a) {                                          \
    using Common [[maybe_unused]] = detail::Common<A>;             \
    using Real [[maybe_unused]] = detail::Real<A>;                 \
    return detail::applied<Result, Argument>(#function, a);        \
  }
#define CROSSWARP_BINARY(name, function, Result, Argument, Concept) \
  template <typename A, typename B>                                 \
    requires detail::Concept<A, B>                                  \
  auto name(const A& a, const B& b) {                               \
    using Common [[maybe_unused]] = detail::Common<A, B>;           \
    using Real [[maybe_unused]] = detail::Real<A, B>;               \
    return detail::applied<Result, Argument>(#function, a, b);      \
  }
#define CROSSWARP_REAL_UNARY(name) CROSSWARP_UNARY(name, name, Real, Real, Operands)
#define CROSSWARP_REAL_BINARY(name) CROSSWARP_BINARY(name, name, Real, Real, Operands)

// clang-format off
CROSSWARP_BINARY(operator+,  add,           Common, Common, Operands)
CROSSWARP_BINARY(operator-,  subtract,      Common, Common, Operands)
CROSSWARP_BINARY(operator*,  multiply,      Common, Common, Operands)
CROSSWARP_BINARY(operator/,  divide,        Common, Common, Operands)
CROSSWARP_BINARY(operator%,  modulo,        Common, Common, IntegerOperands)
CROSSWARP_BINARY(operator&,  bit_and,       Common, Common, IntegerOperands)
CROSSWARP_BINARY(operator|,  bit_or,        Common, Common, IntegerOperands)
CROSSWARP_BINARY(operator^,  bit_xor,       Common, Common, IntegerOperands)
CROSSWARP_BINARY(operator<<, shift_left,    Common, Common, IntegerOperands)
CROSSWARP_BINARY(operator>>, shift_right,   Common, Common, IntegerOperands)
CROSSWARP_BINARY(operator==, equal,         bool,   Common, Operands)
CROSSWARP_BINARY(operator!=, not_equal,     bool,   Common, Operands)
CROSSWARP_BINARY(operator<,  less,          bool,   Common, Operands)
CROSSWARP_BINARY(operator<=, less_equal,    bool,   Common, Operands)
CROSSWARP_BINARY(operator>,  greater,       bool,   Common, Operands)
CROSSWARP_BINARY(operator>=, greater_equal, bool,   Common, Operands)
CROSSWARP_BINARY(operator&&, both,          bool,   bool,   Operands)
CROSSWARP_BINARY(operator||, either,        bool,   bool,   Operands)
CROSSWARP_UNARY(operator-,   negate,        Common, Common, Operands)
CROSSWARP_UNARY(operator~,   bit_not,       Common, Common, IntegerOperands)
CROSSWARP_UNARY(operator!,   logical_not,   bool,   bool,   Operands)

CROSSWARP_UNARY(abs,         absolute,      Common, Common, Operands)
/// -1, 0 or 1, and NaN for a NaN.
CROSSWARP_UNARY(sign,        sign,          Common, Common, Operands)
CROSSWARP_UNARY(signbit,     sign_bit,      bool,   Common, Operands)
CROSSWARP_UNARY(isnan,       isnan,         bool,   Real,   Operands)
CROSSWARP_UNARY(isinf,       isinf,         bool,   Real,   Operands)
CROSSWARP_UNARY(isfinite,    isfinite,      bool,   Real,   Operands)
/// These give NaN if either is one, where fmin and fmax give the other.
CROSSWARP_BINARY(min,        least,         Common, Common, Operands)
CROSSWARP_BINARY(max,        greatest,      Common, Common, Operands)

CROSSWARP_REAL_UNARY(sqrt)   CROSSWARP_REAL_UNARY(rsqrt)  CROSSWARP_REAL_UNARY(cbrt)
CROSSWARP_REAL_UNARY(exp)    CROSSWARP_REAL_UNARY(exp2)   CROSSWARP_REAL_UNARY(expm1)
CROSSWARP_REAL_UNARY(log)    CROSSWARP_REAL_UNARY(log2)   CROSSWARP_REAL_UNARY(log10)
CROSSWARP_REAL_UNARY(log1p)  CROSSWARP_REAL_UNARY(sin)    CROSSWARP_REAL_UNARY(cos)
CROSSWARP_REAL_UNARY(tan)    CROSSWARP_REAL_UNARY(asin)   CROSSWARP_REAL_UNARY(acos)
CROSSWARP_REAL_UNARY(atan)   CROSSWARP_REAL_UNARY(sinh)   CROSSWARP_REAL_UNARY(cosh)
CROSSWARP_REAL_UNARY(tanh)   CROSSWARP_REAL_UNARY(asinh)  CROSSWARP_REAL_UNARY(acosh)
CROSSWARP_REAL_UNARY(atanh)  CROSSWARP_REAL_UNARY(erf)    CROSSWARP_REAL_UNARY(erfc)
CROSSWARP_REAL_UNARY(floor)  CROSSWARP_REAL_UNARY(ceil)   CROSSWARP_REAL_UNARY(trunc)
CROSSWARP_REAL_UNARY(round)  CROSSWARP_REAL_UNARY(rint)   CROSSWARP_REAL_UNARY(fabs)
CROSSWARP_REAL_BINARY(pow)   CROSSWARP_REAL_BINARY(atan2) CROSSWARP_REAL_BINARY(hypot)
CROSSWARP_REAL_BINARY(fmod)  CROSSWARP_REAL_BINARY(fmin)  CROSSWARP_REAL_BINARY(fmax)
CROSSWARP_REAL_BINARY(copysign)

#undef CROSSWARP_UNARY
#undef CROSSWARP_BINARY
#undef CROSSWARP_REAL_UNARY
#undef CROSSWARP_REAL_BINARY

/// a * b + c, rounded once.
template <typename A, typename B, typename C>
  requires detail::Operands<A, B, C>
auto fma(const A& a, const B& b, const C& c) {
  return detail::applied<detail::Real<A, B, C>, detail::Real<A, B, C>>("fma", a, b, c);
}
// clang-format on

/// min(max(x, low), high).
template <detail::Elements X, detail::Operand Low, detail::Operand High>
auto clamp(const X& x, const Low& low, const High& high) {
  return crosswarp::min(crosswarp::max(x, low), high);
}

/// `a` where the condition holds, and `b` elsewhere. Both are computed.
template <detail::Elements Test, detail::Operand A, detail::Operand B>
auto where(const Test& condition, const A& a, const B& b) {
  using Result = detail::Common<A, B>;
  return Expression<Result>({scalar_of<Result>(),
                             "where",
                             {detail::operand_as<bool>(condition), detail::operand_as<Result>(a),
                              detail::operand_as<Result>(b)}});
}

/// As static_cast does, but a float past an integer's range gives its end, and a NaN zero.
template <detail::Number T, detail::Elements X>
Expression<T> cast(const X& x) {
  return Expression<T>(detail::operand_as<T>(x));
}

}  // namespace crosswarp::inline v0
