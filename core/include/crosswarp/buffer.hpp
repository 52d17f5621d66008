// Device memory, and the pinned host memory that asynchronous transfers use.
#pragma once

#include <crosswarp/device.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace crosswarp::inline v0 {

template <typename T>
class Buffer;

/// What all buffers have in common, whatever they hold.
class CROSSWARP_API AnyBuffer {
 public:
  /// An empty buffer, which serves on any device.
  AnyBuffer() = default;

  std::size_t size_bytes() const { return allocation_ ? bytes_ : 0; }
  bool empty() const { return size_bytes() == 0; }
  /// Throws for a default-constructed buffer.
  Device device() const;

  /// The first element's address in device code, for pointers inside data. A launch that follows
  /// it lists the buffer in `uses`. Throws without the capability `device_addresses`.
  std::uint64_t address() const;

  /// The device pointer, or the cl_mem, of the whole allocation.
  void* native() const;
  /// Where this buffer starts in `native()`, in bytes.
  std::size_t native_offset() const { return offset_; }

 protected:
  AnyBuffer(const Device& device, std::size_t count, std::size_t element_size);
  AnyBuffer(const Device& device, void* native, std::size_t count, std::size_t element_size);
  AnyBuffer sliced(std::size_t offset, std::size_t count, std::size_t element_size) const;
  void check_view(std::size_t element_size, std::size_t alignment) const;

 private:
  friend core::Access;

  std::shared_ptr<core::Allocation> allocation_;
  std::size_t offset_ = 0;
  std::size_t bytes_ = 0;
};

/// An array in a device's memory. Copies and slices share the memory, which is given up once the
/// last handle and the last work that uses it are gone. `Buffer<std::byte>` serves any pointer.
template <typename T>
class Buffer : public AnyBuffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  Buffer() = default;

  /// Allocates `count` elements, which are not initialised.
  Buffer(const Device& device, std::size_t count) : AnyBuffer(device, count, sizeof(T)) {}

  /// A buffer converts to its read-only form.
  template <typename U>
    requires(std::is_const_v<T> && std::is_same_v<U, value_type>)
  Buffer(const Buffer<U>& other) : AnyBuffer(other) {}

  /// Wraps the application's own device pointer, host pointer (on `cpu`) or cl_mem, without a
  /// copy. The memory must outlive the buffer and the work that uses it.
  static Buffer borrow(const Device& device,
                       std::conditional_t<std::is_const_v<T>, const void*, void*> native,
                       std::size_t count) {
    return Buffer(device, const_cast<void*>(native), count);
  }

  /// The number of elements.
  std::size_t size() const { return size_bytes() / sizeof(T); }

  /// `count` elements from `offset` on, in the same memory. Throws if they lie outside.
  Buffer slice(std::size_t offset, std::size_t count) const {
    return Buffer(sliced(offset, count, sizeof(T)));
  }

  /// The same bytes as elements of another type. Throws if the size or the alignment does not fit.
  template <typename U>
  auto as() const {
    check_view(sizeof(U), alignof(U));
    return Buffer<std::conditional_t<std::is_const_v<T>, const U, U>>(AnyBuffer(*this));
  }

 private:
  template <typename>
  friend class Buffer;
  friend core::Access;
  friend class Program;
  friend class Queue;

  explicit Buffer(AnyBuffer bytes) : AnyBuffer(std::move(bytes)) {}
  Buffer(const Device& device, void* native, std::size_t count)
      : AnyBuffer(device, native, count, sizeof(T)) {}
};

namespace detail {

/// What all host buffers have in common.
class CROSSWARP_API AnyHostBuffer {
 public:
  AnyHostBuffer() = default;

  std::size_t size_bytes() const { return allocation_ ? bytes_ : 0; }
  bool empty() const { return size_bytes() == 0; }

 protected:
  AnyHostBuffer(const Device& device, std::size_t count, std::size_t element_size);
  AnyHostBuffer sliced(std::size_t offset, std::size_t count, std::size_t element_size) const;
  void* start() const { return data_; }

 private:
  friend core::Access;

  std::shared_ptr<core::Allocation> allocation_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace detail

/// Host memory that is pinned for a device's transfers. It is a contiguous range. Copies and slices
/// share the memory, and a transfer in flight keeps it alive.
template <typename T>
class HostBuffer : public detail::AnyHostBuffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  using value_type = T;

  HostBuffer() = default;

  /// Allocates `count` elements, which are not initialised.
  HostBuffer(const Device& device, std::size_t count) : AnyHostBuffer(device, count, sizeof(T)) {}

  /// The number of elements.
  std::size_t size() const { return size_bytes() / sizeof(T); }
  T* data() const { return static_cast<T*>(start()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }

  /// `count` elements from `offset` on, in the same memory. Throws if they lie outside.
  HostBuffer slice(std::size_t offset, std::size_t count) const {
    return HostBuffer(sliced(offset, count, sizeof(T)));
  }

 private:
  explicit HostBuffer(AnyHostBuffer bytes) : AnyHostBuffer(std::move(bytes)) {}
};

}  // namespace crosswarp::inline v0
