// The 16-bit floating-point formats, from their definitions, for references to be written with.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace crosswarp::conformance {

struct NarrowFormat {
  int fraction_bits;
  int bias;

  int infinity() const { return (2 * bias + 1) << fraction_bits; }

  long double value(std::uint16_t bits) const {
    const int magnitude = bits & 0x7fff;
    const int field = std::max(magnitude >> fraction_bits, 1);
    const long double finite =
        ldexpl(magnitude - ((field - 1) << fraction_bits), field - bias - fraction_bits);
    return copysignl(magnitude < infinity()    ? finite
                     : magnitude == infinity() ? INFINITY
                                               : NAN,
                     bits >> 15 ? -1 : 1);
  }

  /// Rounds as `whole` does. Every NaN becomes 0x7fff.
  std::uint16_t bits(long double x, long double (*whole)(long double) = rintl) const {
    if (std::isnan(x)) return 0x7fff;
    const int sign = std::signbit(x) ? 0x8000 : 0;
    if (std::isinf(x)) return sign | infinity();
    const int exponent = std::clamp(ilogbl(x), 1 - bias, bias);
    // Past the largest number, the mode decides between that and infinity.
    const long double steps =
        std::min(fabsl(ldexpl(x, fraction_bits - exponent)), (2 << fraction_bits) - 0.25L);
    return sign |
           (((exponent + bias - 1) << fraction_bits) + int(fabsl(whole(copysignl(steps, x)))));
  }
};

inline constexpr NarrowFormat half_format{10, 15};
inline constexpr NarrowFormat brain_format{7, 127};

}  // namespace crosswarp::conformance
