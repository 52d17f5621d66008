// Reductions of a buffer of floats, doubles, or 32-bit or 64-bit signed integers to one value,
// and of each row or column of a matrix.
//
// Those of a buffer come in two forms. One waits as Queue::finish does and returns the result. The
// other only queues the work, and leaves the result in the first element of `out`, which must not
// be one of the inputs' elements.
//
// A result has the same bits every time on one device. Integer sums wrap around. A NaN is both the
// least and the greatest element, and -0 is less than +0.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/matrix.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/types.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

namespace crosswarp::inline v0 {

/// What reduce_rows and reduce_columns compute: what the function of that name does.
enum class Reduction : std::uint8_t { sum, asum, sumsq, min, max, argmin, argmax };

namespace detail {

template <typename T>
using Value = std::remove_const_t<T>;

template <typename T>
concept Reducible = std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

CROSSWARP_API void reduce(const Queue& queue, Reduction reduction, Scalar scalar,
                          const Buffer<const std::byte>& in, const Buffer<std::byte>& out);
CROSSWARP_API void dot(const Queue& queue, Scalar scalar, const Buffer<const std::byte>& x,
                       const Buffer<const std::byte>& y, const Buffer<std::byte>& out);

enum class Lines : std::uint8_t { rows, columns };

CROSSWARP_API void reduce_lines(const Queue& queue, Lines lines, Reduction reduction, Scalar scalar,
                                const AnyMatrix& in, Scalar result, const Buffer<std::byte>& out);

template <typename T, typename Result>
void reduce_into(const Queue& queue, Reduction reduction, const Buffer<Result>& out,
                 const Buffer<T>& in) {
  reduce(queue, reduction, scalar_of<T>(), in.template as<std::byte>(),
         out.template as<std::byte>());
}

template <typename Result>
Result read_result(const Queue& queue, const Buffer<Result>& out) {
  Result result{};
  queue.read(out, std::span(&result, 1));
  return result;
}

template <typename Result, typename T>
Result reduced(const Queue& queue, Reduction reduction, const Buffer<T>& in) {
  const Buffer<Result> out = queue.scratch<Result>(1);
  reduce_into(queue, reduction, out, in);
  return read_result(queue, out);
}

}  // namespace detail

/// The sum of the elements, or zero if there are none.
template <detail::Reducible T>
detail::Value<T> sum(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, Reduction::sum, in);
}
template <detail::Reducible T>
void sum(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, Reduction::sum, out, in);
}

/// The sum of the elements' magnitudes.
template <detail::Reducible T>
detail::Value<T> asum(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, Reduction::asum, in);
}
template <detail::Reducible T>
void asum(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, Reduction::asum, out, in);
}

/// The sum of the elements' squares.
template <detail::Reducible T>
detail::Value<T> sumsq(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, Reduction::sumsq, in);
}
template <detail::Reducible T>
void sumsq(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, Reduction::sumsq, out, in);
}

/// The sum of x[i] * y[i]. Throws unless the two have one size.
template <detail::Reducible T>
void dot(const Queue& queue, const Buffer<T>& x, const Buffer<const detail::Value<T>>& y,
         const Buffer<detail::Value<T>>& out) {
  detail::dot(queue, scalar_of<T>(), x.template as<std::byte>(), y.template as<std::byte>(),
              out.template as<std::byte>());
}
template <detail::Reducible T>
detail::Value<T> dot(const Queue& queue, const Buffer<T>& x,
                     const Buffer<const detail::Value<T>>& y) {
  const auto out = queue.scratch<detail::Value<T>>(1);
  dot(queue, x, y, out);
  return detail::read_result(queue, out);
}

/// The least element. With none it is infinity, or the greatest integer.
template <detail::Reducible T>
detail::Value<T> min(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, Reduction::min, in);
}
template <detail::Reducible T>
void min(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, Reduction::min, out, in);
}

/// The greatest element. With none it is minus infinity, or the least integer.
template <detail::Reducible T>
detail::Value<T> max(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<detail::Value<T>>(queue, Reduction::max, in);
}
template <detail::Reducible T>
void max(const Queue& queue, const Buffer<T>& in, const Buffer<detail::Value<T>>& out) {
  detail::reduce_into(queue, Reduction::max, out, in);
}

/// The first index of what `min` gives, or -1 if there are no elements.
template <detail::Reducible T>
std::int64_t argmin(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<std::int64_t>(queue, Reduction::argmin, in);
}
template <detail::Reducible T>
void argmin(const Queue& queue, const Buffer<T>& in, const Buffer<std::int64_t>& out) {
  detail::reduce_into(queue, Reduction::argmin, out, in);
}

/// The first index of what `max` gives, or -1 if there are no elements.
template <detail::Reducible T>
std::int64_t argmax(const Queue& queue, const Buffer<T>& in) {
  return detail::reduced<std::int64_t>(queue, Reduction::argmax, in);
}
template <detail::Reducible T>
void argmax(const Queue& queue, const Buffer<T>& in, const Buffer<std::int64_t>& out) {
  detail::reduce_into(queue, Reduction::argmax, out, in);
}

/// Queues out[i] = the reduction of row i, and for a batch that of each matrix after the last's.
/// `out` has the elements' type, or std::int64_t for the indices of argmin and argmax.
///
/// Throws, with nothing queued, unless `out` has that type and size and avoids `in`, or if `in` is
/// larger than its buffer.
template <detail::Reducible T, detail::Writable Result>
void reduce_rows(const Queue& queue, Reduction reduction, const Matrix<T>& in,
                 const Buffer<Result>& out) {
  detail::reduce_lines(queue, detail::Lines::rows, reduction, scalar_of<T>(), in,
                       scalar_of<Result>(), out.template as<std::byte>());
}

/// The same for each column.
template <detail::Reducible T, detail::Writable Result>
void reduce_columns(const Queue& queue, Reduction reduction, const Matrix<T>& in,
                    const Buffer<Result>& out) {
  detail::reduce_lines(queue, detail::Lines::columns, reduction, scalar_of<T>(), in,
                       scalar_of<Result>(), out.template as<std::byte>());
}

}  // namespace crosswarp::inline v0
