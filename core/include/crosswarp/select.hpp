// Copying the elements that meet a condition.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace crosswarp::inline v0 {

/// A test of one element, such as `{"x >= a && x < b", low, high}`.
template <typename T>
struct Condition {
  /// CUDA C++ that reads the element `x`, its index `i`, `a` and `b`, and has no side effects. Each
  /// text is compiled once, so put the values that change in `a` and `b`.
  std::string expression;
  T a{};
  T b{};
};

namespace detail {

template <typename T>
concept Selectable = std::is_arithmetic_v<T> && Writable<T> && sizeof(T) <= 8;

CROSSWARP_API void select_if(const Queue& queue, Scalar scalar, const Buffer<const std::byte>& in,
                             const Buffer<std::byte>& out, std::string_view expression,
                             const Argument& a, const Argument& b,
                             const Buffer<std::uint64_t>& count);

}  // namespace detail

/// Queues a copy of the elements that meet the condition to the start of `out`, in their order, and
/// of their number to count[0]. Those that do not fit in `out` are only counted, and the rest of
/// `out` stays as it is.
///
/// Throws, with nothing queued, if two of the buffers overlap, or CompileError for a wrong
/// expression.
template <detail::Selectable T>
void select_if(const Queue& queue, const Buffer<const std::type_identity_t<T>>& in,
               const Buffer<T>& out, const Condition<std::type_identity_t<T>>& condition,
               const Buffer<std::uint64_t>& count) {
  detail::select_if(queue, scalar_of<T>(), in.template as<std::byte>(),
                    out.template as<std::byte>(), condition.expression, condition.a, condition.b,
                    count);
}

/// The same, but waits as Queue::finish does and returns the number.
template <detail::Selectable T>
std::size_t select_if(const Queue& queue, const Buffer<const std::type_identity_t<T>>& in,
                      const Buffer<T>& out, const Condition<std::type_identity_t<T>>& condition) {
  const auto on_device = queue.scratch<std::uint64_t>(1);
  select_if(queue, in, out, condition, on_device);
  std::uint64_t count = 0;
  queue.read(on_device, std::span(&count, 1));
  return count;
}

}  // namespace crosswarp::inline v0
