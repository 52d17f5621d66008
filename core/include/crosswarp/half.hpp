// The 16-bit floating-point types of device code, as the host stores them.
#pragma once

#include <crosswarp/types.hpp>

#include <bit>
#include <cstdint>

namespace crosswarp::inline v0 {

/// An IEEE 754 binary16, which is `half` in a kernel. It has no arithmetic: convert it to float.
struct Half {
  Half() = default;
  /// Rounds to nearest, and ties to even.
  constexpr explicit Half(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = wide & 0x7fffffff;
    std::uint32_t narrow = 0x7c00;
    if (magnitude > 0x7f800000) {
      narrow = 0x7fff;
    } else if (magnitude < 113U << 23) {
      // The last bit of a float near 0.5 is worth that of a subnormal half, so the addition rounds.
      narrow = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
    } else if (magnitude < 143U << 23) {
      narrow = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    }
    bits = static_cast<std::uint16_t>(narrow | (wide >> 16 & 0x8000));
  }

  constexpr operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    const float value =
        magnitude < 0x400
            ? static_cast<float>(magnitude) * 0x1p-24F
            : std::bit_cast<float>((magnitude << 13) + ((magnitude < 0x7c00 ? 112U : 224U) << 23));
    return bits == magnitude ? value : -value;
  }

  std::uint16_t bits = 0;
};

/// The upper half of a float, which is `nv_bfloat16` in a kernel. It has no arithmetic either.
struct BFloat16 {
  BFloat16() = default;
  /// Rounds to nearest, and ties to even.
  constexpr explicit BFloat16(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (wide & 0x7fffffff) > 0x7f800000;
    bits = static_cast<std::uint16_t>(is_nan ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16);
  }

  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

  std::uint16_t bits = 0;
};

template <>
constexpr Scalar scalar_of<Half>() {
  return Scalar::f16;
}
template <>
constexpr Scalar scalar_of<const Half>() {
  return Scalar::f16;
}
template <>
constexpr Scalar scalar_of<BFloat16>() {
  return Scalar::bf16;
}
template <>
constexpr Scalar scalar_of<const BFloat16>() {
  return Scalar::bf16;
}

}  // namespace crosswarp::inline v0
