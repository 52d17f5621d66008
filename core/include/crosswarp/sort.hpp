// Stable sorts by keys that are floats, doubles, or integers of 32 or 64 bits.
//
// -0 is less than +0. NaNs are equal to each other and greater than infinity. Every element keeps
// its bits. A sort takes scratch memory for one more copy of its data.
//
// Each throws, with nothing queued, unless all its buffers have one size and no output shares an
// element with another buffer. An output may be its own input, though.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace crosswarp::inline v0 {

/// Equal keys keep their order either way.
enum class SortOrder : std::uint8_t { ascending, descending };

namespace detail {

template <typename T>
concept SortKey = std::is_arithmetic_v<T> && Writable<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <typename T>
concept SortValue = Writable<T> && sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0;

/// One array of a sort. Keys alone have values of no size.
struct SortArray {
  SortArray() = default;
  template <typename T>
  SortArray(const Buffer<const std::type_identity_t<T>>& from, const Buffer<T>& to)
      : in(from.template as<std::byte>()),
        out(to.template as<std::byte>()),
        element_size(sizeof(T)) {}

  Buffer<const std::byte> in;
  Buffer<std::byte> out;
  std::size_t element_size = 0;
};

CROSSWARP_API void sort(const Queue& queue, Scalar key, const SortArray& keys,
                        const SortArray& values, SortOrder order);

}  // namespace detail

/// Queues a sorted copy of `in`.
template <detail::SortKey Key>
void sort(const Queue& queue, const Buffer<const std::type_identity_t<Key>>& in,
          const Buffer<Key>& out, SortOrder order = SortOrder::ascending) {
  detail::sort(queue, scalar_of<Key>(), {in, out}, {}, order);
}

/// Queues a sort in place.
template <detail::SortKey Key>
void sort(const Queue& queue, const Buffer<Key>& keys, SortOrder order = SortOrder::ascending) {
  sort(queue, keys, keys, order);
}

/// Queues sorted copies of keys, and of the values that go with them: any type of 1, 2, 4 or 8
/// bytes.
template <detail::SortKey Key, detail::SortValue Value>
void sort_pairs(const Queue& queue, const Buffer<const std::type_identity_t<Key>>& keys,
                const Buffer<const std::type_identity_t<Value>>& values,
                const Buffer<Key>& keys_out, const Buffer<Value>& values_out,
                SortOrder order = SortOrder::ascending) {
  detail::sort(queue, scalar_of<Key>(), {keys, keys_out}, {values, values_out}, order);
}

/// Queues a sort of keys and their values in place.
template <detail::SortKey Key, detail::SortValue Value>
void sort_pairs(const Queue& queue, const Buffer<Key>& keys, const Buffer<Value>& values,
                SortOrder order = SortOrder::ascending) {
  sort_pairs(queue, keys, values, keys, values, order);
}

}  // namespace crosswarp::inline v0
