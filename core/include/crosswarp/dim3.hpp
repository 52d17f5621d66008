// The extents of grids and blocks.
#pragma once

#include <crosswarp/error.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>

namespace crosswarp::inline v0 {
namespace detail {

template <std::unsigned_integral To, std::integral From>
constexpr To checked_count(From value, const char* what) {
  constexpr To most = std::numeric_limits<To>::max();
  if (value == From{} || (value > From{} && static_cast<std::uint64_t>(value) <= most)) {
    return static_cast<To>(value);
  }
  throw Error(ErrorCode::invalid_argument, std::string(what) + " must lie between 0 and " +
                                               std::to_string(most) + ", but got " +
                                               std::to_string(value));
}

}  // namespace detail

/// One to three extents, from any integer types. Throws if one is negative or past 32 bits.
struct Dim3 {
  constexpr Dim3() = default;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X along_x, Y along_y = 1, Z along_z = 1)
      : x(detail::checked_count<std::uint32_t>(along_x, "an extent")),
        y(detail::checked_count<std::uint32_t>(along_y, "an extent")),
        z(detail::checked_count<std::uint32_t>(along_z, "an extent")) {}

  /// x * y * z, or the largest 64-bit number if that is less.
  constexpr std::uint64_t volume() const {
    constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
    const std::uint64_t area = std::uint64_t{x} * y;
    return z > 1 && area > most / z ? most : area * z;
  }

  friend constexpr bool operator==(const Dim3&, const Dim3&) = default;

  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;
};

}  // namespace crosswarp::inline v0
