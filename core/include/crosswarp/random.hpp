// Filling buffers and arrays with random numbers from Philox4x32-10.
//
// An element depends only on the seed and on its index. Integers and uniforms have the same bits on
// every device, and Gaussians differ only by rounding. A half is the rounded float. Each call
// queues its work, and throws, with nothing queued, for a parameter that is out of range.
#pragma once

#include <crosswarp/evaluate.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace crosswarp::inline v0 {

/// Chooses a sequence of random numbers: `42`, or `{42, stream, offset}`.
struct Seed {
  constexpr Seed(std::uint64_t seed = 0, std::uint64_t sequence = 0, std::uint64_t first = 0)
      : key(seed), stream(sequence), offset(first) {}

  std::uint64_t key;
  std::uint64_t stream;  ///< Each gives the key an independent sequence.
  /// The elements to skip. A slice that is filled with its offset gets its part of the whole.
  std::uint64_t offset;
};

namespace detail {

template <typename X>
concept RealDestination = Destination<X> && std::is_floating_point_v<Promoted<X>>;

template <typename X>
concept IntegerDestination = Destination<X> && std::is_integral_v<Promoted<X>>;

CROSSWARP_API void fill_bits(const Queue& queue, const AnyExpression& to, Seed seed);
/// The bounds are sign-extended.
CROSSWARP_API void fill_integers(const Queue& queue, const AnyExpression& to, std::uint64_t low,
                                 std::uint64_t high, Seed seed);
CROSSWARP_API void fill_uniform(const Queue& queue, const AnyExpression& to, double low,
                                double high, Seed seed);
CROSSWARP_API void fill_gaussian(const Queue& queue, const AnyExpression& to, double mean,
                                 double deviation, Seed seed);
CROSSWARP_API void fill_xavier(const Queue& queue, const AnyExpression& to, std::size_t fan_in,
                               Seed seed);
CROSSWARP_API void fill_positive_unit_ball(const Queue& queue, const AnyExpression& to,
                                           std::size_t row_length, Seed seed);
/// The elements under one index of the first dimension, or 1 if there are none.
CROSSWARP_API std::size_t row_length(const AnyArray& array);

}  // namespace detail

/// `value` in every element, converted as `assign` does.
template <detail::Destination To, detail::Number T>
void fill_constant(const Queue& queue, const To& to, T value) {
  crosswarp::assign(queue, to, value);
}

/// The generator's own words, for integers of 32 or 64 bits. Word i is word i % 4 of the counter
/// {i / 4, stream} under the key.
template <detail::IntegerDestination To>
  requires(sizeof(typename To::value_type) >= 4)
void fill_bits(const Queue& queue, const To& to, Seed seed) {
  detail::fill_bits(queue, detail::untyped(to), seed);
}

/// Integers from `low` to `high`, both included.
template <detail::IntegerDestination To>
void fill_uniform(const Queue& queue, const To& to, typename To::value_type low,
                  typename To::value_type high, Seed seed) {
  detail::fill_integers(queue, detail::untyped(to), static_cast<std::uint64_t>(low),
                        static_cast<std::uint64_t>(high), seed);
}

/// Numbers from `low` up to, but without, `high`. Equal bounds give that number.
template <detail::RealDestination To>
void fill_uniform(const Queue& queue, const To& to, double low, double high, Seed seed) {
  detail::fill_uniform(queue, detail::untyped(to), low, high, seed);
}

/// A normal distribution with that standard deviation.
template <detail::RealDestination To>
void fill_gaussian(const Queue& queue, const To& to, double mean, double deviation, Seed seed) {
  detail::fill_gaussian(queue, detail::untyped(to), mean, deviation, seed);
}

/// Uniform between -sqrt(3 / fan_in) and its negative, which has the variance 1 / fan_in.
template <detail::RealDestination To>
void fill_xavier(const Queue& queue, const To& to, std::size_t fan_in, Seed seed) {
  detail::fill_xavier(queue, detail::untyped(to), fan_in, seed);
}
/// The fan-in is the product of all extents but the first.
template <typename T>
void fill_xavier(const Queue& queue, const Array<T>& to, Seed seed) {
  crosswarp::fill_xavier(queue, to, detail::row_length(to), seed);
}

/// Positive uniforms, scaled so that each run of `row_length` adds up to one.
template <detail::RealDestination To>
void fill_positive_unit_ball(const Queue& queue, const To& to, std::size_t row_length, Seed seed) {
  detail::fill_positive_unit_ball(queue, detail::untyped(to), row_length, seed);
}
/// A row is all that lies under one index of the first dimension.
template <typename T>
void fill_positive_unit_ball(const Queue& queue, const Array<T>& to, Seed seed) {
  crosswarp::fill_positive_unit_ball(queue, to, detail::row_length(to), seed);
}

}  // namespace crosswarp::inline v0
