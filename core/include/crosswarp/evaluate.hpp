// Running expressions: into a buffer or an array, or down to one value.
//
// An expression is one kernel with no temporary. A device compiles it once for each arrangement of
// operations and types, whatever the numbers and the buffers. A call throws, with nothing queued,
// unless all operands have one size.
//
// The forms without a queue take only arrays. They run where the newest copies are, and on a device
// if the host is current too.
#pragma once

#include <crosswarp/array.hpp>
#include <crosswarp/expression.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/reduce.hpp>

#include <cstdint>
#include <type_traits>

namespace crosswarp::inline v0 {
namespace detail {

/// A buffer that is not const, or an array.
template <typename X>
concept Destination = Elements<X> && (std::is_base_of_v<AnyArray, X> ||
                                      std::is_same_v<X, Buffer<typename X::value_type>>);

/// What reduce.hpp does not take as it is.
template <typename X>
concept Fusable =
    Elements<X> && !(std::is_base_of_v<AnyBuffer, X> && Reducible<typename X::value_type>);

/// The type that elements are reduced in: halves as floats, and integers as int or else as int64.
template <typename X, typename T = typename X::value_type>
  requires(!std::is_unsigned_v<T> || sizeof(T) < 8)
using Total = std::conditional_t<Reducible<T>, T,
                                 std::conditional_t<std::is_integral_v<T>, std::int64_t, float>>;

template <Elements X>
AnyExpression untyped(const X& x) {
  return operand_as<typename X::value_type>(x);
}

/// `to` is a buffer or an array, and has the type of `from`.
CROSSWARP_API void assign(const Queue& queue, const AnyExpression& to, const AnyExpression& from);
CROSSWARP_API void reduce(const Queue& queue, Reduction reduction, const AnyExpression& in,
                          const Buffer<std::byte>& out);
/// A queue where the arrays that are read are current. If there are none, `written` decides.
CROSSWARP_API Queue queue_near(const AnyExpression& read, const AnyExpression* written = nullptr);

}  // namespace detail

/// Queues to[i] = from[i], converted as `cast` does. `from` may be a number, and may read `to`.
/// Throws if `to` overlaps an operand in any other way than element for element.
template <detail::Destination To, detail::Operand From>
void assign(const Queue& queue, const To& to, const From& from) {
  detail::assign(queue, detail::untyped(to), detail::operand_as<typename To::value_type>(from));
}
template <detail::Number T, detail::Operand From>
void assign(const Array<T>& to, const From& from) {
  const detail::AnyExpression source = detail::operand_as<T>(from);
  const detail::AnyExpression destination = detail::untyped(to);
  detail::assign(detail::queue_near(source, &destination), destination, source);
}

/// Queues x *= factor.
template <detail::Destination X, detail::Number Factor>
void scale(const Queue& queue, const X& x, Factor factor) {
  crosswarp::assign(queue, x, x * factor);
}
template <detail::Number T, detail::Number Factor>
void scale(const Array<T>& x, Factor factor) {
  crosswarp::assign(x, x * factor);
}

/// Queues y += alpha * x.
template <detail::Number Alpha, detail::Elements X, detail::Destination Y>
void axpy(const Queue& queue, Alpha alpha, const X& x, const Y& y) {
  crosswarp::assign(queue, y, alpha * x + y);
}
template <detail::Number Alpha, detail::Elements X, detail::Number T>
void axpy(Alpha alpha, const X& x, const Array<T>& y) {
  crosswarp::assign(y, alpha * x + y);
}

// The reductions of reduce.hpp, each in three forms: into the first element of `out` with no wait,
// to the host, and without a queue. The sum of a comparison counts where it holds.
#define CROSSWARP_REDUCTION(name, Result)                                            \
  template <detail::Fusable X>                                                       \
  void name(const Queue& queue, const X& in, const Buffer<Result>& out) {            \
    detail::reduce(queue, Reduction::name, detail::operand_as<detail::Total<X>>(in), \
                   out.template as<std::byte>());                                    \
  }                                                                                  \
  template <detail::Fusable X>                                                       \
  Result name(const Queue& queue, const X& in) {                                     \
    const auto out = queue.scratch<Result>(1);                                       \
    crosswarp::name(queue, in, out);                                                 \
    return detail::read_result(queue, out);                                          \
  }                                                                                  \
  template <detail::Fusable X>                                                       \
  Result name(const X& in) {                                                         \
    return crosswarp::name(detail::queue_near(detail::untyped(in)), in);             \
  }

CROSSWARP_REDUCTION(sum, detail::Total<X>)
CROSSWARP_REDUCTION(asum, detail::Total<X>)
CROSSWARP_REDUCTION(sumsq, detail::Total<X>)
CROSSWARP_REDUCTION(min, detail::Total<X>)
CROSSWARP_REDUCTION(max, detail::Total<X>)
CROSSWARP_REDUCTION(argmin, std::int64_t)
CROSSWARP_REDUCTION(argmax, std::int64_t)

#undef CROSSWARP_REDUCTION

/// The sum of x * y, in the same three forms.
template <detail::Elements X, detail::Elements Y>
  requires(detail::Fusable<X> || detail::Fusable<Y>)
void dot(const Queue& queue, const X& x, const Y& y,
         const Buffer<detail::Total<Expression<detail::Common<X, Y>>>>& out) {
  crosswarp::sum(queue, x * y, out);
}
template <detail::Elements X, detail::Elements Y>
  requires(detail::Fusable<X> || detail::Fusable<Y>)
auto dot(const Queue& queue, const X& x, const Y& y) {
  return crosswarp::sum(queue, x * y);
}
template <detail::Fusable X, detail::Fusable Y>
auto dot(const X& x, const Y& y) {
  return crosswarp::sum(x * y);
}

}  // namespace crosswarp::inline v0
