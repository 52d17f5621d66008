// What the CPU's math functions share: the two formats, polynomials, and sums of two numbers.
//
// This folder is not part of crosswarp-cc's own code: the build turns it into bitcode, which stands
// in for libclc's. The functions are written to vectorise well, so a table or a branch serves only
// rare operands. Polynomials are minimax or Chebyshev fits on the stated intervals. Every function
// keeps CUDA's error bound with and without fused multiply-add.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

/// Becomes a constant when the kernel's machine is known.
extern "C" const bool cw_has_fma;

namespace crosswarp::math {

using std::bit_cast;
using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;

template <typename T>
constexpr bool is_float = std::is_same_v<T, float>;
template <typename T>
using Bits = std::conditional_t<is_float<T>, uint32_t, uint64_t>;
template <typename T>
constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
template <typename T>
constexpr T infinity = std::numeric_limits<T>::infinity();
template <typename T>
constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// The constant that suits the format.
template <typename T>
constexpr T pick(float narrow, double wide) {
  return is_float<T> ? static_cast<T>(narrow) : static_cast<T>(wide);
}

/// Adding this rounds to an integer, which the sum has in its low bits.
template <typename T>
constexpr T rounder = pick<T>(0x1.8p23F, 0x1.8p52);
/// Multiples of the high part by an exponent are exact.
template <typename T>
constexpr T ln2_high = pick<T>(0x1.62e4p-1F, 0x1.62e42fefa38p-1);
template <typename T>
constexpr T ln2_low = pick<T>(0x1.7f7d1cp-20F, 0x1.ef35793c7673p-45);

template <typename T>
Bits<T> bits_of(T x) {
  return bit_cast<Bits<T>>(x);
}

auto magnitude(auto x) { return __builtin_elementwise_abs(x); }
auto with_sign_of(auto x, decltype(x) sign) { return __builtin_elementwise_copysign(x, sign); }
auto square_root(auto x) { return __builtin_elementwise_sqrt(x); }
/// These keep a NaN.
auto at_most(auto x, decltype(x) limit) { return x > limit ? limit : x; }
auto at_least(auto x, decltype(x) limit) { return x < limit ? limit : x; }

/// Negates `x` if the lowest bit of `count` is set.
template <typename T>
T negate_if_odd(T x, Bits<T> count) {
  return bit_cast<T>(bits_of(x) ^ count << (8 * sizeof(T) - 1));
}

/// a * b + c with an exact product. An old machine calls the C library for doubles.
inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline float fused(float a, float b, float c) {
  return cw_has_fma ? __builtin_fmaf(a, b, c) : static_cast<float>(static_cast<double>(a) * b + c);
}

/// The coefficients start with the constant one.
template <typename T>
T polynomial(T x, T first, auto... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

/// A sum that is left undone, to keep more bits than one number has.
template <typename T>
struct Wide {
  T high;
  T low;

  T rounded() const { return high + low; }
};

/// Exact, if `large` is zero or has no smaller exponent.
template <typename T>
Wide<T> wide_sum(T large, T small) {
  const T high = large + small;
  return {high, small - (high - large)};
}

template <typename T>
Wide<T> wide_product(T a, T b) {
  const T high = a * b;
  return {high, fused(a, b, -high)};
}

template <typename T>
Wide<T> wide_product(Wide<T> a, Wide<T> b) {
  const Wide<T> leading = wide_product(a.high, b.high);
  return {leading.high, a.high * b.low + (a.low * b.high + leading.low)};
}

/// The low parts must be below an ulp or so of the high ones.
template <typename T>
Wide<T> wide_quotient(Wide<T> a, Wide<T> b) {
  const T inverse = 1 / b.high;
  const T high = a.high * inverse;
  return {high, (fused(-high, b.high, a.high) + a.low - high * b.low) * inverse};
}

}  // namespace crosswarp::math
