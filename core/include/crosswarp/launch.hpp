// The shape of a launch, and its arguments.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/dim3.hpp>
#include <crosswarp/texture.hpp>
#include <crosswarp/types.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

namespace crosswarp::inline v0 {

class AnyArray;
template <typename T>
class Array;

/// A number of bytes, from any integer type. Throws if it is negative.
class ByteCount {
 public:
  constexpr ByteCount() = default;
  template <std::integral T>
  constexpr ByteCount(T bytes) : bytes_(detail::checked_count<std::size_t>(bytes, "a size")) {}

  constexpr operator std::size_t() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

/// The shape of a launch: `{.grid = (n + 255) / 256, .block = 256}`.
struct Launch {
  Dim3 grid{};               ///< In blocks, for both dialects. An empty grid runs nothing.
  Dim3 block{};              ///< In threads.
  ByteCount shared_bytes{};  ///< Dynamic shared memory.
  /// The buffers that the kernel reaches through pointers inside data.
  std::vector<AnyBuffer> uses{};
};

/// What `local` gives.
struct LocalMemory {
  std::size_t count = 0;
  std::size_t element_size = 1;
};

/// Shared memory of `count` elements in each block, for a `__local` pointer parameter.
template <typename T>
constexpr LocalMemory local(std::size_t count) {
  return {count, sizeof(T)};
}

/// One argument of a launch, for lists that are made at run time. It holds a number itself, but
/// only refers to a struct, a texture, an array or a buffer's memory, which must live until
/// `launch` returns.
class CROSSWARP_API Argument {
 public:
  /// A null pointer, local memory, a texture or a buffer.
  Argument(std::nullptr_t) {}
  Argument(LocalMemory local)
      : fields_{.kind = Kind::local, .size = local.element_size, .word = local.count} {}
  Argument(const Texture& texture);

  template <typename T>
  Argument(const Buffer<T>& buffer)
      : Argument(buffer, scalar_of<T>(), sizeof(T), std::is_const_v<T>) {}

  /// The launch brings the device's copy up to date, and makes the others stale unless the
  /// parameter points to const.
  template <typename T>
  Argument(const Array<T>& array) : Argument(array, scalar_of<T>(), sizeof(T)) {}

  /// A number, which is converted, or a struct or a vector, which is passed as its bytes.
  template <typename T>
    requires(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>)
  Argument(const T& value)
      : fields_{.kind = Kind::value, .scalar = scalar_of<T>(), .size = sizeof(T)} {
    if constexpr (scalar_of<T>() == Scalar::none) {
      fields_.object = &value;
    } else {
      std::memcpy(&fields_.word, &value, sizeof value);
    }
  }

  /// A buffer of `scalar`s. With Scalar::none it holds plain bytes, and serves any pointer.
  static Argument buffer(const AnyBuffer& buffer, Scalar scalar = Scalar::none) {
    return {buffer, scalar, size_of(scalar), false};
  }

  /// Bytes that are passed as they are to a parameter of that size.
  static Argument bytes(const void* data, std::size_t size) {
    Argument argument(nullptr);
    argument.fields_ = {.kind = Kind::bytes, .size = size, .object = data};
    return argument;
  }

 private:
  friend core::Access;
  enum class Kind : std::uint8_t { null, value, bytes, buffer, local, texture, array };
  struct Fields {
    Kind kind = Kind::null;
    Scalar scalar = Scalar::none;
    bool read_only = false;
    std::size_t size = 0;    // Of the value, or of an element.
    std::uint64_t word = 0;  // A number's bits, a buffer's offset, or a count of local elements.
    const void* object = nullptr;  // The bytes, the allocation, the texture or the array.
    std::size_t extent = 0;        // Of a buffer, in bytes.
  };

  Argument(const AnyBuffer& buffer, Scalar scalar, std::size_t element_size, bool read_only);
  Argument(const AnyArray& array, Scalar scalar, std::size_t element_size);

  Fields fields_;
};

}  // namespace crosswarp::inline v0
