// The transposing copy.
#pragma once

#include <crosswarp/matrix.hpp>
#include <crosswarp/queue.hpp>

#include <concepts>
#include <type_traits>

namespace crosswarp::inline v0 {
namespace detail {

CROSSWARP_API void transpose(const Queue& queue, const AnyMatrix& in, const AnyMatrix& out);

}  // namespace detail

/// Queues out(j, i) = in(i, j), bit for bit, for each matrix of `out`'s batch. An `in` that is not
/// batched serves them all.
///
/// Throws, with nothing queued, if the shapes do not fit, if a view is larger than its buffer, or
/// if `out` shares an element with `in` or with another matrix of its batch.
template <typename In, detail::Writable T>
  requires std::same_as<const In, const T>
void transpose(const Queue& queue, const Matrix<In>& in, const Matrix<T>& out) {
  static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "transpose takes elements of 1, 2, 4, 8 or 16 bytes");
  detail::transpose(queue, in, out);
}

}  // namespace crosswarp::inline v0
