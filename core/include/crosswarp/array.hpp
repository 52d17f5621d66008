// Arrays of any number of dimensions, which know where their newest copy is.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/dim3.hpp>
#include <crosswarp/queue.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace crosswarp::inline v0 {

/// The extents of an array, outermost first: `{20, 30, 40}`. With none it has one element.
struct Shape {
  /// From any integer type. Throws if it is negative.
  struct Extent {
    template <std::integral T>
    Extent(T extent) : value(detail::checked_count<std::size_t>(extent, "an extent")) {}
    std::size_t value;
  };

  Shape() = default;
  Shape(std::vector<std::size_t> list) : extents(std::move(list)) {}
  Shape(std::initializer_list<Extent> list) {
    for (const Extent extent : list) extents.push_back(extent.value);
  }

  std::vector<std::size_t> extents;
};

/// What all arrays have in common, whatever they hold.
class CROSSWARP_API AnyArray {
 public:
  /// The extents, outermost first.
  std::vector<std::size_t> shape() const;
  /// The product of the extents.
  std::size_t size() const;
  bool empty() const { return size() == 0; }

  /// Keeps the elements, in row-major order, as far as the new shape has room, and any further ones
  /// are zeros. It allocates only to grow past the largest size so far, and waits only to grow.
  void reshape(const Shape& shape) const;

  /// How often the elements have been copied to or from a device.
  std::size_t transfers() const;

 protected:
  AnyArray(const Shape& shape, std::size_t element_size);
  std::span<std::byte> host_bytes(bool for_writing) const;
  Buffer<std::byte> device_bytes(const Queue& queue, bool for_writing) const;

 private:
  friend core::Access;

  std::shared_ptr<core::ArrayState> state_;
};

/// A row-major array with a copy on the host and on each device that has asked for it. Each access
/// brings its side up to date, only if that is stale, and comes after the accesses before it, on
/// whichever queue they were. The host and `cpu` share one copy.
///
/// A span or a buffer serves until the array's next access from the host or from another queue, or
/// its next `reshape`: after that, ask again. Copies of the handle are the same array.
template <typename T>
class Array : public AnyArray {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "an array's elements are copied as bytes");

 public:
  using value_type = T;

  /// An array of shape {0}.
  Array() : AnyArray({0}, sizeof(T)) {}
  /// Zeros, which take no memory until they are used.
  explicit Array(const Shape& shape) : AnyArray(shape, sizeof(T)) {}

  /// Waits for the queue that wrote last, and throws as Queue::finish does.
  std::span<const T> host() const { return typed(host_bytes(false)); }
  /// The same, and makes every other copy stale.
  std::span<T> mutable_host() const { return typed(host_bytes(true)); }

  /// The elements, for work on this queue.
  Buffer<const T> on(const Queue& queue) const {
    return device_bytes(queue, false).template as<T>();
  }
  /// The same, and makes every other copy stale.
  Buffer<T> mutable_on(const Queue& queue) const {
    return device_bytes(queue, true).template as<T>();
  }

 private:
  static std::span<T> typed(std::span<std::byte> bytes) {
    return {static_cast<T*>(static_cast<void*>(bytes.data())), bytes.size() / sizeof(T)};
  }
};

}  // namespace crosswarp::inline v0
