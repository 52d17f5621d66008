// The exponential function in parts, for the functions that are made of it.
#pragma once

#include "compiler/targets/cpu/math/numbers.hpp"

namespace crosswarp::math {

/// Past these, e^x is zero or infinite.
template <typename T>
constexpr T lowest_power = pick<T>(-104, -746);
template <typename T>
constexpr T highest_power = pick<T>(89, 710);

/// e^r - 1 - r, for |r| up to ln(2) / 2.
inline float exp_tail(float r) {
  return r * r *
         polynomial(r, 0.49999994F, 0.166665211F, 0.0416682661F, 0.0083686756F, 0.00138207432F);
}

inline double exp_tail(double r) {
  return r * r *
         polynomial(r, 0.5000000000000001, 0.16666666666666669, 0.04166666666662413,
                    0.008333333333330006, 0.0013888888917212188, 0.00019841269863250495,
                    2.4801521298328772e-05, 2.755726821061043e-06, 2.762008731597295e-07,
                    2.5100489180890874e-08);
}

/// value * 2^exponent.
template <typename T>
struct Scaled {
  T value;
  Bits<T> exponent;  ///< Only its low bits count: as many as a sign and an exponent have.

  /// For a result that is a normal number.
  T normal() const { return bit_cast<T>(bits_of(value) + (exponent << fraction_bits<T>)); }

  /// In two steps, of which only the second can round or overflow. Intel's processors take a
  /// hundred cycles to underflow, which `vanishes` spares them.
  T any(bool vanishes) const {
    const Bits<T> half = exponent >> 1 << fraction_bits<T>;
    const Bits<T> one = bits_of<T>(1);
    return (vanishes ? 0 : value) * bit_cast<T>(one + half) *
           bit_cast<T>(one + (exponent << fraction_bits<T>)-half);
  }
};

/// A power as remainder + ln(2) * exponent.
template <typename T>
struct Power {
  Wide<T> remainder;
  Bits<T> exponent;
};

/// Adding -0 is free.
template <typename T>
Power<T> split_power(T x, T low = -0.0) {
  const T rounded = x * pick<T>(1.44269502F, 1.4426950408889634) + rounder<T>;
  const T n = rounded - rounder<T>;
  return {{x - n * ln2_high<T>, low - n * ln2_low<T>}, bits_of(rounded)};
}

/// e^(x + low).
template <typename T>
Scaled<T> split_exp(T x, T low = -0.0) {
  const Power<T> power = split_power(x, low);
  const T r = power.remainder.rounded();
  return {1 + (r + exp_tail(r)), power.exponent};
}

/// The same for any x. Where x is out of range, `low` may be anything.
template <typename T>
T wide_exp(T x, T low) {
  const T clamped = at_least(at_most(x, highest_power<T>), lowest_power<T>);
  return split_exp(clamped, clamped == x ? low : 0).any(x <= lowest_power<T>);
}

}  // namespace crosswarp::math
