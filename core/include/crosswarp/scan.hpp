// Prefix sums of floats, doubles, and integers of 32 or 64 bits.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <type_traits>

namespace crosswarp::inline v0 {
namespace detail {

template <typename T>
concept Scannable = std::is_arithmetic_v<T> && Writable<T> && (sizeof(T) == 4 || sizeof(T) == 8);

CROSSWARP_API void scan(const Queue& queue, bool inclusive, Scalar scalar,
                        const Buffer<const std::byte>& in, const Buffer<std::byte>& out);

}  // namespace detail

/// Queues out[i] = in[0] + ... + in[i]. Integers wrap around, and floats have the same bits every
/// time on one device.
///
/// Throws, with nothing queued, unless the two have one size and either are the same elements or
/// share none.
template <detail::Scannable T>
void inclusive_scan(const Queue& queue, const Buffer<const std::type_identity_t<T>>& in,
                    const Buffer<T>& out) {
  detail::scan(queue, true, scalar_of<T>(), in.template as<std::byte>(),
               out.template as<std::byte>());
}

/// The same for out[i] = in[0] + ... + in[i - 1], which starts with zero.
template <detail::Scannable T>
void exclusive_scan(const Queue& queue, const Buffer<const std::type_identity_t<T>>& in,
                    const Buffer<T>& out) {
  detail::scan(queue, false, scalar_of<T>(), in.template as<std::byte>(),
               out.template as<std::byte>());
}

}  // namespace crosswarp::inline v0
