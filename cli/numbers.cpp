// Parses and formats each scalar type, from one table of formats.
#include "cli/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace crosswarp::cli {
namespace {

struct Format {
  Scalar scalar;
  char kind;  ///< NumPy's letter.
  int bits;
  int fraction_bits = 0;  ///< Zero for an integer.
};

// Where two share a NumPy type, that type means the first.
constexpr std::array<Format, 14> formats = {{{Scalar::boolean, 'b', 8},
                                             {Scalar::i8, 'i', 8},
                                             {Scalar::u8, 'u', 8},
                                             {Scalar::i16, 'i', 16},
                                             {Scalar::u16, 'u', 16},
                                             {Scalar::i32, 'i', 32},
                                             {Scalar::u32, 'u', 32},
                                             {Scalar::i64, 'i', 64},
                                             {Scalar::u64, 'u', 64},
                                             {Scalar::f16, 'f', 16, 10},
                                             {Scalar::f32, 'f', 32, 23},
                                             {Scalar::f64, 'f', 64, 52},
                                             {Scalar::bf16, 'u', 16, 7},
                                             {Scalar::none, 'u', 8}}};

const Format& format_of(Scalar scalar) {
  return *std::ranges::find(formats, scalar, &Format::scalar);
}

/// The two 16-bit floats, for which C++20 has no types.
class ShortFloat {
 public:
  explicit ShortFloat(const Format& format)
      : fraction_bits_(format.fraction_bits),
        infinity_(0x7FFF >> fraction_bits_ << fraction_bits_),
        least_exponent_(1 - (infinity_ >> fraction_bits_) / 2) {}

  std::uint64_t encode(double value) const {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return sign | 0x7FFF;
    if (std::isinf(value)) return sign | infinity_;
    // A significand's leading one, or its carry, adds to the exponent field as it should.
    const int exponent = std::max(std::ilogb(value), least_exponent_);
    const double significand = std::rint(std::ldexp(std::abs(value), fraction_bits_ - exponent));
    const int magnitude = ((exponent - least_exponent_) << fraction_bits_) + int(significand);
    return sign | std::min(magnitude, infinity_);
  }

  double decode(std::uint64_t bits) const {
    const int magnitude = int(bits & 0x7FFF);
    const int steps = std::max((magnitude >> fraction_bits_) - 1, 0);
    double value =
        std::ldexp(magnitude - (steps << fraction_bits_), least_exponent_ + steps - fraction_bits_);
    if (magnitude >= infinity_) value = magnitude == infinity_ ? INFINITY : NAN;
    return bits & 0x8000 ? -value : value;
  }

 private:
  int fraction_bits_;
  int infinity_;
  int least_exponent_;
};

void append_bits(std::string& bytes, const Format& format, std::uint64_t bits) {
  bytes.append(reinterpret_cast<const char*>(&bits), format.bits / 8);
}

std::uint64_t load_bits(const Format& format, const char* bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, format.bits / 8);
  return bits;
}

/// A number as it was written. Its magnitude is exact if it is whole and below 2^64.
struct Literal {
  bool negative = false;
  std::optional<std::uint64_t> whole;
  long double magnitude = 0;
};

std::optional<Literal> parse_literal(std::string_view text) {
  if (text == "true" || text == "True") text = "1";
  if (text == "false" || text == "False") text = "0";
  Literal literal{.negative = text.starts_with('-')};
  if (literal.negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  if (text.starts_with('-')) return std::nullopt;

  std::uint64_t whole = 0;
  const auto integer = std::from_chars(text.begin(), text.end(), whole, hexadecimal ? 16 : 10);
  if (integer.ec == std::errc() && integer.ptr == text.end()) {
    return Literal{literal.negative, whole, static_cast<long double>(whole)};
  }
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), literal.magnitude,
                      hexadecimal ? std::chars_format::hex : std::chars_format::general);
  // As C writes a float.
  const std::string_view suffix(end, text.end());
  if (error != std::errc() || !(suffix.empty() || suffix == "f")) return std::nullopt;
  if (literal.magnitude < 0x1p64L && literal.magnitude == std::trunc(literal.magnitude)) {
    literal.whole = static_cast<std::uint64_t>(literal.magnitude);
  }
  return literal;
}

void append_integer(std::string& bytes, const Format& format, const Literal& literal,
                    std::string_view text) {
  const int value_bits = format.kind == 'b' ? 1 : format.bits - (format.kind == 'i');
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - value_bits);
  const std::uint64_t most_negative = format.kind == 'i' ? most + 1 : 0;
  if (!literal.whole || *literal.whole > (literal.negative ? most_negative : most)) {
    throw std::runtime_error(fmt::format("{} is not a whole number from {}{} to {}", text,
                                         most_negative ? "-" : "", most_negative, most));
  }
  append_bits(bytes, format, literal.negative ? -*literal.whole : *literal.whole);
}

}  // namespace

std::optional<Scalar> scalar_of(const Dtype& dtype) {
  return dtype.spelling.empty() ? scalar_named(dtype.name()) : std::nullopt;
}

std::optional<Scalar> scalar_named(std::string_view name) {
  for (const Format& format : formats) {
    if (dtype_of(format.scalar).name() == name) return format.scalar;
  }
  return std::nullopt;
}

bool is_floating(Scalar scalar) { return format_of(scalar).fraction_bits != 0; }

bool is_number(std::string_view text) { return parse_literal(text).has_value(); }

void append_parsed(std::string& bytes, Scalar scalar, std::string_view text) {
  const auto literal = parse_literal(text);
  if (!literal) throw std::runtime_error(fmt::format("'{}' is not a number", text));
  if (!is_floating(scalar)) return append_integer(bytes, format_of(scalar), *literal, text);

  // Rounding the long double again could miss the nearest double, so read a decimal afresh.
  auto magnitude = static_cast<double>(literal->magnitude);
  const std::string_view digits = text.substr(text.find_first_not_of("+-"));
  if (digits.find_first_of("xX") == std::string_view::npos) {
    std::from_chars(digits.begin(), digits.end(), magnitude);
  }
  append_number(bytes, scalar, literal->negative ? -magnitude : magnitude);
  if (std::isinf(load_floating(scalar, &bytes[bytes.size() - size_of(scalar)])) &&
      !std::isinf(literal->magnitude)) {
    throw std::runtime_error(fmt::format("{} is too large for {}", text, name_of(scalar)));
  }
}

void append_number(std::string& bytes, Scalar scalar, double value) {
  const Format& format = format_of(scalar);
  const auto bits = [&]() -> std::uint64_t {
    switch (scalar) {
      case Scalar::f64: return std::bit_cast<std::uint64_t>(value);
      case Scalar::f32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
      case Scalar::f16:
      case Scalar::bf16: return ShortFloat(format).encode(value);
      case Scalar::boolean: return static_cast<std::int64_t>(value) & 1;
      default: return static_cast<std::int64_t>(value);
    }
  };
  append_bits(bytes, format, bits());
}

double load_floating(Scalar scalar, const char* bytes) {
  const Format& format = format_of(scalar);
  const std::uint64_t bits = load_bits(format, bytes);
  if (scalar == Scalar::f64) return std::bit_cast<double>(bits);
  if (scalar == Scalar::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return ShortFloat(format).decode(bits);
}

std::string format_number(Scalar scalar, const char* bytes) {
  if (scalar == Scalar::f64) return fmt::to_string(load_floating(scalar, bytes));
  if (is_floating(scalar)) return fmt::to_string(static_cast<float>(load_floating(scalar, bytes)));
  const Format& format = format_of(scalar);
  const std::uint64_t bits = load_bits(format, bytes);
  if (format.kind != 'i') return fmt::to_string(bits);
  const int spare = 64 - format.bits;
  return fmt::to_string(static_cast<std::int64_t>(bits << spare) >> spare);
}

}  // namespace crosswarp::cli
