// Read-only textures over buffers.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace crosswarp::inline v0 {

/// Whether a coordinate reads the nearest texel, or blends those around it.
enum class TextureFilter : std::uint8_t { point, linear };
/// What a coordinate outside the texture reads. As in CUDA, `wrap` and `mirror` act as `clamp`
/// unless coordinates are normalized, and `border` reads zero.
enum class TextureAddress : std::uint8_t { wrap, clamp, mirror, border };

/// How a buffer is laid out as texels, and how they are sampled.
struct TextureOptions {
  std::size_t width = 0;       ///< In texels. Zero takes as many as the buffer has for each row.
  std::size_t height = 1;      ///< Rows.
  std::size_t pitch = 0;       ///< Texels from one row to the next. Zero means `width`.
  std::uint32_t channels = 1;  ///< Elements in a texel: 1, 2 or 4.
  TextureFilter filter = TextureFilter::point;
  TextureAddress address = TextureAddress::clamp;
  bool normalized_coordinates = false;  ///< Coordinates run from 0 to 1.
};

/// A 1-D or 2-D view of a buffer, which serves a `cudaTextureObject_t` parameter. It keeps the
/// buffer alive, and a launch sees what the buffer holds when the launch starts. Integers
/// that a kernel reads as floats are scaled to [0, 1], or to [-1, 1] if they have a sign.
class CROSSWARP_API Texture {
 public:
  Texture() = default;

  /// `T` is float, or an integer of up to 32 bits. Throws if the options do not fit the buffer.
  template <typename T>
  explicit Texture(const Buffer<T>& texels, const TextureOptions& options = {})
      : Texture(texels, scalar_of<T>(), options) {}

  /// The same for elements whose type is known only at run time.
  Texture(const AnyBuffer& texels, Scalar scalar, const TextureOptions& options);

  /// The `cudaTextureObject_t`, to store inside data. A launch that samples it lists the texture's
  /// buffer in `uses`, and the texture must outlive the launch. Needs `device_addresses`.
  std::uint64_t address() const;

 private:
  friend core::Access;

  std::shared_ptr<core::TextureState> state_;
};

}  // namespace crosswarp::inline v0
