// Reductions of a buffer of floats, doubles, or 32-bit or 64-bit signed integers to one value.
//
// Each comes in two forms. One waits as Queue::finish does and returns the result. The other only
// queues the work, and leaves the result in the first element of `out`, which must not be one of
// the inputs' elements.
//
// A result has the same bits every time on one device. Integer sums wrap around. A NaN is both the
// least and the greatest element, and -0 is less than +0.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/types.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

namespace crosswarp::inline v0 {
namespace detail {

enum class Reduction : std::uint8_t { sum, asum, sumsq, dot, min, max, argmin, argmax };

template <typename T>
using Value = std::remove_const_t<T>;

template <typename T>
concept Reducible = std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// Only `dot` looks at `y`.
CROSSWARP_API void reduce(const Queue& queue, Reduction reduction, Scalar scalar,
                          const Buffer<const std::byte>& x, const Buffer<const std::byte>& y,
                          const Buffer<std::byte>& out);

template <typename T, typename Result>
void reduce_into(const Queue& queue, Reduction reduction, const Buffer<Result>& out,
                 const Buffer<T>& x, const Buffer<const Value<T>>& y = {}) {
  reduce(queue, reduction, scalar_of<Value<T>>(), x.template as<std::byte>(),
         y.template as<std::byte>(), out.template as<std::byte>());
}

template <typename Result, typename T>
Result reduced(const Queue& queue, Reduction reduction, const Buffer<T>& x,
               const Buffer<const Value<T>>& y = {}) {
  const Buffer<Result> out = queue.scratch<Result>(1);
  reduce_into(queue, reduction, out, x, y);
  Result result{};
  queue.read(out, std::span(&result, 1));
  return result;
}

}  // namespace detail

/// The sum of the elements, or zero if there are none.
template <detail::Reducible T>
detail::Value<T> sum(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, detail::Reduction::sum, in);
}
template <detail::Reducible T>
void sum(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, detail::Reduction::sum, out, in);
}

/// The sum of the elements' magnitudes.
template <detail::Reducible T>
detail::Value<T> asum(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, detail::Reduction::asum, in);
}
template <detail::Reducible T>
void asum(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, detail::Reduction::asum, out, in);
}

/// The sum of the elements' squares.
template <detail::Reducible T>
detail::Value<T> sumsq(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, detail::Reduction::sumsq, in);
}
template <detail::Reducible T>
void sumsq(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, detail::Reduction::sumsq, out, in);
}

/// The sum of x[i] * y[i]. Throws unless the two have one size.
template <detail::Reducible T>
detail::Value<T> dot(const Queue& queue, const Buffer<T>& x,
                     const Buffer<const detail::Value<T>>& y) {
  return detail::reduced<detail::Value<T>>(queue, detail::Reduction::dot, x, y);
}
template <detail::Reducible T>
void dot(const Queue& queue, const Buffer<T>& x, const Buffer<const detail::Value<T>>& y,
         const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, detail::Reduction::dot, out, x, y);
}

/// The least element. With none it is infinity, or the greatest integer.
template <detail::Reducible T>
detail::Value<T> min(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, detail::Reduction::min, in);
}
template <detail::Reducible T>
void min(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, detail::Reduction::min, out, in);
}

/// The greatest element. With none it is minus infinity, or the least integer.
template <detail::Reducible T>
detail::Value<T> max(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, detail::Reduction::max, in);
}
template <detail::Reducible T>
void max(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, detail::Reduction::max, out, in);
}

/// The first index of what `min` gives, or -1 if there are no elements.
template <detail::Reducible T>
std::int64_t argmin(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<std::int64_t>(queue, detail::Reduction::argmin, in);
}
template <detail::Reducible T>
void argmin(const Queue& queue, const Buffer<T>& in, const Buffer<std::int64_t>& out) {
  detail::reduce_into(queue, detail::Reduction::argmin, out, in);
}

/// The first index of what `max` gives, or -1 if there are no elements.
template <detail::Reducible T>
std::int64_t argmax(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<std::int64_t>(queue, detail::Reduction::argmax, in);
}
template <detail::Reducible T>
void argmax(const Queue& queue, const Buffer<T>& in, const Buffer<std::int64_t>& out) {
  detail::reduce_into(queue, detail::Reduction::argmax, out, in);
}

}  // namespace crosswarp::inline v0
