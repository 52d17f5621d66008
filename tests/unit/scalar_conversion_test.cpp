// Which numbers reach which parameters.
#include "core/scalar_conversion.hpp"

#include <doctest/doctest.h>

#include <crosswarp/half.hpp>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace crosswarp::core {
namespace {

template <typename T>
std::uint64_t bits_of(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <typename From>
std::optional<std::uint64_t> converted(From value, Scalar wanted) {
  return convert({scalar_of<From>(), bits_of(value)}, wanted);
}

template <typename From, typename To>
bool becomes(From value, To wanted) {
  return converted(value, scalar_of<To>()) == bits_of(wanted);
}

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Counts the faults over all finite numbers of a format, and the floats around each tie.
template <typename T>
int count_misroundings(int fraction_bits, int least_exponent, unsigned infinity_bits) {
  int faults = 0;
  const auto expect = [&](float value, unsigned bits) {
    faults += T(value).bits != bits || T(-value).bits != (bits | 0x8000);
  };
  for (unsigned bits = 0; bits < infinity_bits; ++bits) {
    const int field = static_cast<int>(bits >> fraction_bits);
    const float unit = std::ldexp(1.0F, std::max(field, 1) - 1 + least_exponent - fraction_bits);
    const unsigned one = 1U << fraction_bits;
    const float value = unit * static_cast<float>(bits % one + (field == 0 ? 0 : one));
    faults += std::bit_cast<T>(static_cast<std::uint16_t>(bits | 0x8000)) != -value;
    const float tie = value + unit / 2;
    expect(value, bits);
    expect(std::nextafter(tie, 0.0F), bits);
    expect(tie, bits + bits % 2);
    expect(std::nextafter(tie, INFINITY), bits + 1);
  }
  expect(INFINITY, infinity_bits);
  return faults + !std::isnan(static_cast<float>(T(NAN))) + (T(INFINITY) != INFINITY);
}

TEST_CASE("the host's 16-bit floats round to nearest, and ties to even") {
  CHECK(count_misroundings<Half>(10, -14, 0x7c00) == 0);
  CHECK(count_misroundings<BFloat16>(7, -126, 0x7f80) == 0);
}

TEST_CASE("the host's 16-bit floats convert as the numbers that they are") {
  CHECK(becomes(Half(-2.5F), -2.5));
  CHECK(becomes(BFloat16(256), 256));
  CHECK(becomes(Half(1.5F), BFloat16(1.5F)));
  CHECK_FALSE(converted(Half(257), Scalar::bf16));
}

TEST_CASE("integers convert up to the very edge of the parameter's range") {
  CHECK(becomes(-128, std::int8_t{-128}));
  CHECK(becomes(255L, std::uint8_t{255}));
  CHECK(becomes(std::int8_t{-1}, -1L));
  CHECK(becomes(std::size_t{0x7fffffff}, 0x7fffffff));
  CHECK(becomes(-0x1p63, std::numeric_limits<std::int64_t>::min()));
  CHECK(becomes(1, true));
  CHECK(becomes(true, 1.0F));
  CHECK_FALSE(converted(-129, Scalar::i8));
  CHECK_FALSE(converted(256, Scalar::u8));
  CHECK_FALSE(converted(-1, Scalar::u64));
  CHECK_FALSE(converted(0x80000000U, Scalar::i32));
  CHECK_FALSE(converted(~0UL, Scalar::i64));
  CHECK_FALSE(converted(2, Scalar::boolean));
}

TEST_CASE("between integers and floats only exact values pass") {
  CHECK(becomes(3.0, 3));
  CHECK(becomes(1 << 24, 0x1p24F));
  CHECK(becomes(-7, -7.0));
  CHECK(becomes(0.1F, double{0.1F}));
  CHECK(becomes(0x1p-149F, 0x1p-149));
  CHECK(becomes(-0.0F, -0.0));
  CHECK_FALSE(converted(2.5, Scalar::i32));
  CHECK_FALSE(converted((1 << 24) + 1, Scalar::f32));
  CHECK_FALSE(converted((1L << 53) + 1, Scalar::f64));
  CHECK_FALSE(converted(0x1p64, Scalar::u64));
  CHECK_FALSE(converted(std::nan(""), Scalar::i32));
  CHECK_FALSE(converted(infinity, Scalar::i64));
}

TEST_CASE("a double rounds to float, but does not overflow") {
  CHECK(becomes(0.1, 0.1F));
  CHECK(becomes(-infinity, -std::numeric_limits<float>::infinity()));
  CHECK_FALSE(converted(1e39, Scalar::f32));
}

TEST_CASE("every half and bfloat16 is reached from its value, and nothing between two is") {
  for (std::uint32_t bits = 0; bits < 0x7c00; ++bits) {
    const int exponent = static_cast<int>(bits >> 10);
    const double step = std::ldexp(1, std::max(exponent, 1) - 25);
    const double value = ((bits & 1023) + (exponent == 0 ? 0 : 1024)) * step;
    REQUIRE(converted(value, Scalar::f16) == bits);
    REQUIRE(converted(-value, Scalar::f16) == (bits | 0x8000));
    REQUIRE_FALSE(converted(value + step / 2, Scalar::f16));
  }
  for (std::uint32_t bits = 0; bits < 0x7f80; ++bits) {
    REQUIRE(converted(std::bit_cast<float>(bits << 16), Scalar::bf16) == bits);
    REQUIRE_FALSE(converted(std::bit_cast<float>(bits << 16 | 1), Scalar::bf16));
  }
  CHECK_FALSE(converted(65536, Scalar::f16));
  CHECK(converted(infinity, Scalar::f16) == 0x7c00);
  CHECK(converted(std::nan(""), Scalar::f16) == 0x7e00);
}

}  // namespace
}  // namespace crosswarp::core
