// The operations of expressions, other than the math functions. Each has one meaning on every
// device, also where C++ leaves it undefined.
#pragma once

#include <limits>
#include <type_traits>

namespace operations {

/// The type whose arithmetic wraps, if T is an integer.
template <typename T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::enable_if<true, T>>::type;

template <typename T>
constexpr bool is_signed_integer = std::is_integral_v<T> && std::is_signed_v<T>;

template <typename Integer, typename Float>
__device__ Integer saturated(Float x) {
  constexpr Integer least = std::numeric_limits<Integer>::min();
  constexpr Integer most = std::numeric_limits<Integer>::max();
  const bool inside = x > Float(least) && x < Float(most);
  const Integer outside = x != x ? 0 : x > 0 ? most : least;
  return inside ? Integer(x) : outside;
}

template <typename To, typename From>
__device__ To convert(From x) {
  if constexpr (std::is_class_v<From>) {
    return convert<To>(float(x));
  } else if constexpr (std::is_class_v<To>) {
    return To(std::conditional_t<std::is_same_v<From, double>, double, float>(x));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                       !std::is_same_v<To, bool>) {
    return saturated<To>(x);
  } else {
    return To(x);
  }
}

// clang-format off
template <typename T> __device__ T add(T a, T b) { return Wrapping<T>(a) + Wrapping<T>(b); }
template <typename T> __device__ T subtract(T a, T b) { return Wrapping<T>(a) - Wrapping<T>(b); }
template <typename T> __device__ T multiply(T a, T b) { return Wrapping<T>(a) * Wrapping<T>(b); }
template <typename T> __device__ T negate(T a) { return -Wrapping<T>(a); }
template <typename T> __device__ T bit_and(T a, T b) { return a & b; }
template <typename T> __device__ T bit_or(T a, T b) { return a | b; }
template <typename T> __device__ T bit_xor(T a, T b) { return a ^ b; }
template <typename T> __device__ T bit_not(T a) { return ~a; }
template <typename T> __device__ T shift_left(T a, T b) { return Wrapping<T>(a) << (b & (8 * sizeof(T) - 1)); }
template <typename T> __device__ T shift_right(T a, T b) { return a >> (b & (8 * sizeof(T) - 1)); }
template <typename T> __device__ bool equal(T a, T b) { return a == b; }
template <typename T> __device__ bool not_equal(T a, T b) { return a != b; }
template <typename T> __device__ bool less(T a, T b) { return a < b; }
template <typename T> __device__ bool less_equal(T a, T b) { return a <= b; }
template <typename T> __device__ bool greater(T a, T b) { return a > b; }
template <typename T> __device__ bool greater_equal(T a, T b) { return a >= b; }
template <typename T> __device__ T where(bool condition, T a, T b) { return condition ? a : b; }
template <typename T> __device__ T least(T a, T b) { return a < b || a != a ? a : b; }
template <typename T> __device__ T greatest(T a, T b) { return a > b || a != a ? a : b; }
template <typename T> __device__ T sign(T a) { return a > 0 ? T(1) : a < 0 ? T(-1) : a; }
__device__ inline bool both(bool a, bool b) { return a & b; }
__device__ inline bool either(bool a, bool b) { return a | b; }
__device__ inline bool logical_not(bool a) { return !a; }
// clang-format on

/// Whether the hardware's division by `b` may trap, or give what differs between devices.
template <typename T>
__device__ bool is_awkward_divisor(T b) {
  return b == 0 || (is_signed_integer<T> && b == T(-1));
}

template <typename T>
__device__ T divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return is_awkward_divisor(b) ? multiply(a, b) : a / b;
  } else {
    return a / b;
  }
}

template <typename T>
__device__ T modulo(T a, T b) {
  return is_awkward_divisor(b) ? 0 : a % b;
}

template <typename T>
__device__ bool sign_bit(T a) {
  if constexpr (std::is_integral_v<T>) {
    return a < 0;
  } else {
    return signbit(a);
  }
}

template <typename T>
__device__ T absolute(T a) {
  if constexpr (std::is_integral_v<T>) {
    return a < 0 ? negate(a) : a;
  } else {
    return fabs(a);
  }
}

}  // namespace operations
