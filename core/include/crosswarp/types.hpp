// How the types of host and device code are described to each other.
#pragma once

#include <crosswarp/export.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace crosswarp::inline v0 {

/// The number types that host and device code share.
enum class Scalar : std::uint8_t {
  none,  ///< void, a struct, or plain bytes
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64
};

/// The name in device code: "unsigned int", "half".
CROSSWARP_API std::string_view name_of(Scalar scalar);
/// The size in bytes; 1 for Scalar::none.
CROSSWARP_API std::size_t size_of(Scalar scalar);

/// The scalar that a host type is, if any. An enumeration counts as its underlying type.
template <typename T>
constexpr Scalar scalar_of() {
  using Plain = std::remove_cv_t<T>;
  constexpr auto by_sign = [](Scalar with, Scalar without) {
    return std::is_signed_v<Plain> ? with : without;
  };
  if constexpr (std::is_enum_v<Plain> && !std::is_same_v<Plain, std::byte>) {
    return scalar_of<std::underlying_type_t<Plain>>();
  }
  if (std::is_same_v<Plain, bool>) return Scalar::boolean;
  if (std::is_same_v<Plain, float>) return Scalar::f32;
  if (std::is_same_v<Plain, double>) return Scalar::f64;
  if (!std::is_integral_v<Plain>) return Scalar::none;
  switch (sizeof(Plain)) {
    case 1: return by_sign(Scalar::i8, Scalar::u8);
    case 2: return by_sign(Scalar::i16, Scalar::u16);
    case 4: return by_sign(Scalar::i32, Scalar::u32);
    case 8: return by_sign(Scalar::i64, Scalar::u64);
    default: return Scalar::none;
  }
}

/// A type of device code. `float4` and `float[4]` are both f32 with a size of 16.
struct Type {
  std::string name;
  Scalar scalar = Scalar::none;
  std::size_t size = 0;  ///< Zero for void.
  std::size_t alignment = 1;
};

}  // namespace crosswarp::inline v0
