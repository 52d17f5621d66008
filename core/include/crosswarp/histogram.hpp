// Counting elements in equal bins.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/types.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace crosswarp::inline v0 {

/// The numbers from `low` up to, but without, `high`.
struct HistogramRange {
  double low = 0;
  double high = 0;
};

namespace detail {

template <typename T>
concept Binnable = std::is_arithmetic_v<T> && sizeof(T) <= (std::is_integral_v<T> ? 4 : 8);

template <typename T>
concept BinCount = std::integral<T> && Writable<T> && (sizeof(T) == 4 || sizeof(T) == 8);

CROSSWARP_API void histogram(const Queue& queue, Scalar scalar, const Buffer<const std::byte>& in,
                             Scalar count, const Buffer<std::byte>& counts, HistogramRange range);

}  // namespace detail

/// Cuts the range into as many equal bins as `counts` has elements, and queues the number of
/// elements in each. NaNs and all else outside the range are not counted. The elements are floats,
/// doubles, or integers of up to 32 bits, whose range must have whole ends.
///
/// Throws, with nothing queued, if the range is empty or too wide for the type, if a count could
/// overflow, or if the buffers overlap.
template <detail::Binnable T, detail::BinCount Count>
void histogram(const Queue& queue, const Buffer<T>& in, const Buffer<Count>& counts,
               HistogramRange range) {
  detail::histogram(queue, scalar_of<T>(), in.template as<std::byte>(), scalar_of<Count>(),
                    counts.template as<std::byte>(), range);
}

}  // namespace crosswarp::inline v0
