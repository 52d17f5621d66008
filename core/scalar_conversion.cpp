// Conversions between scalars, through a long double, which holds every value of every one.
#include "core/scalar_conversion.hpp"

#include <fmt/core.h>

#include <crosswarp/half.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace crosswarp::core {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

bool is_signed_integer(Scalar scalar) {
  return scalar == Scalar::i8 || scalar == Scalar::i16 || scalar == Scalar::i32 ||
         scalar == Scalar::i64;
}

int bits_of(Scalar scalar) {
  return scalar == Scalar::boolean ? 1 : static_cast<int>(size_of(scalar)) * 8;
}

long double value_of(Number number) {
  const auto low = static_cast<std::uint16_t>(number.bits);
  if (number.scalar == Scalar::f16) return std::bit_cast<Half>(low);
  if (number.scalar == Scalar::bf16) return std::bit_cast<BFloat16>(low);
  if (number.scalar == Scalar::f64) return std::bit_cast<double>(number.bits);
  if (number.scalar == Scalar::f32)
    return std::bit_cast<float>(static_cast<std::uint32_t>(number.bits));
  if (!is_signed_integer(number.scalar)) return static_cast<long double>(number.bits);
  const int unused = 64 - bits_of(number.scalar);
  return static_cast<long double>(static_cast<std::int64_t>(number.bits << unused) >> unused);
}

std::optional<std::uint64_t> exact_integer(long double value, Scalar wanted) {
  const bool is_signed = is_signed_integer(wanted);
  const long double bound = std::ldexp(1.0L, bits_of(wanted) - (is_signed ? 1 : 0));
  const bool in_range = value < bound && value >= (is_signed ? -bound : 0);
  if (!in_range || value != std::trunc(value)) return std::nullopt;
  const auto magnitude = static_cast<std::uint64_t>(std::fabs(value));
  return (value < 0 ? -magnitude : magnitude) & (~std::uint64_t{0} >> (64 - bits_of(wanted)));
}

/// The value in an IEEE 754 format with fields of these widths, if it has one there.
std::optional<std::uint64_t> exact_real(long double value, int exponent_bits, int fraction_bits) {
  const std::uint64_t one = 1;
  const std::uint64_t sign = std::signbit(value) ? one << (exponent_bits + fraction_bits) : 0;
  const std::uint64_t infinity = ((one << exponent_bits) - 1) << fraction_bits;
  if (std::isnan(value)) return sign | infinity | one << (fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;
  if (value == 0) return sign;

  const int largest_exponent = (1 << (exponent_bits - 1)) - 1;
  const int smallest_exponent = 1 - largest_exponent;
  const int exponent = std::max(std::ilogb(value), smallest_exponent);
  const long double significand = std::ldexp(std::fabs(value), fraction_bits - exponent);
  if (exponent > largest_exponent || significand != std::trunc(significand)) return std::nullopt;
  // A normal number's leading one carries into the exponent field.
  const auto field = static_cast<std::uint64_t>(exponent - smallest_exponent) << fraction_bits;
  return sign | (field + static_cast<std::uint64_t>(significand));
}

}  // namespace

std::optional<std::uint64_t> convert(Number number, Scalar wanted) {
  if (number.scalar == wanted) return number.bits;
  if (number.scalar == Scalar::f64 && wanted == Scalar::f32) {
    const auto value = std::bit_cast<double>(number.bits);
    const auto rounded = static_cast<float>(value);
    if (std::isinf(rounded) && !std::isinf(value)) return std::nullopt;
    return std::bit_cast<std::uint32_t>(rounded);
  }
  const long double value = value_of(number);
  switch (wanted) {
    case Scalar::f16: return exact_real(value, 5, 10);
    case Scalar::bf16: return exact_real(value, 8, 7);
    case Scalar::f32: return exact_real(value, 8, 23);
    case Scalar::f64: return exact_real(value, 11, 52);
    default: return exact_integer(value, wanted);
  }
}

std::string spell_number(Number number) {
  const long double value = value_of(number);
  if (number.scalar == Scalar::f32 || number.scalar == Scalar::f16 || number.scalar == Scalar::bf16)
    return fmt::format("{}", static_cast<float>(value));
  if (number.scalar == Scalar::f64) return fmt::format("{}", static_cast<double>(value));
  if (value < 0) return std::to_string(static_cast<std::int64_t>(value));
  return std::to_string(number.bits);
}

}  // namespace crosswarp::core
