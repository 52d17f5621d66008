// Numbers from the command line, as the scalars of device code.

#include <bit>
#include <cmath>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

std::uint64_t bits_of(Scalar scalar, std::string_view text) {
  std::string bytes;
  append_parsed(bytes, scalar, text);
  REQUIRE(bytes.size() == size_of(scalar));
  std::uint64_t bits = 0;
  bytes.copy(reinterpret_cast<char*>(&bits), bytes.size());
  return bits;
}

TEST_CASE("an integer is taken if it is exact and in range") {
  CHECK(bits_of(Scalar::i8, "-128") == 0x80);
  CHECK(bits_of(Scalar::i32, "+010") == 10);
  CHECK(bits_of(Scalar::i32, "1e3") == 1000);
  CHECK(bits_of(Scalar::u32, "0xFFFFFFFF") == 0xFFFF'FFFF);
  CHECK(bits_of(Scalar::u64, "18446744073709551615") == UINT64_MAX);
  CHECK(bits_of(Scalar::i64, "-9223372036854775807") == (1ULL << 63) + 1);
  CHECK(bits_of(Scalar::boolean, "true") == 1);
  CHECK_THROWS_WITH(bits_of(Scalar::i8, "128"), "128 is not a whole number from -128 to 127");
  CHECK_THROWS_WITH(bits_of(Scalar::u16, "-1"), "-1 is not a whole number from 0 to 65535");
  CHECK_THROWS_WITH(bits_of(Scalar::boolean, "2"), "2 is not a whole number from 0 to 1");
  for (const char* text : {"18446744073709551616", "2.5", "nan", "inf", "", "--1", "1 ", "12abc"}) {
    CHECK_THROWS(bits_of(Scalar::u64, text));
  }
}

TEST_CASE("a float rounds to nearest, but never to infinity") {
  CHECK(bits_of(Scalar::f64, "0.1") == std::bit_cast<std::uint64_t>(0.1));
  CHECK(bits_of(Scalar::f64, "5e-324") == 1);
  CHECK(bits_of(Scalar::f64, "0x1.8p1") == std::bit_cast<std::uint64_t>(3.0));
  CHECK(bits_of(Scalar::f32, "-2.7f") == std::bit_cast<std::uint32_t>(-2.7f));
  CHECK(bits_of(Scalar::f32, "-0") == 0x8000'0000);
  CHECK(bits_of(Scalar::f32, "-inf") == 0xFF80'0000);
  CHECK(std::isnan(std::bit_cast<double>(bits_of(Scalar::f64, "nan"))));
  CHECK(bits_of(Scalar::f16, "2049") == 0x6800);
  CHECK(bits_of(Scalar::f16, "2051") == 0x6802);
  CHECK(bits_of(Scalar::f16, "65519") == 0x7BFF);
  CHECK(bits_of(Scalar::f16, "6e-8") == 1);
  CHECK(bits_of(Scalar::bf16, "-1.5") == 0xBFC0);
  CHECK_THROWS(bits_of(Scalar::f16, "65520"));
  CHECK_THROWS(bits_of(Scalar::f32, "1e39"));
  CHECK_THROWS(bits_of(Scalar::f64, "1e400"));
}

TEST_CASE("every 16-bit float survives being read and written") {
  for (const Scalar scalar : {Scalar::f16, Scalar::bf16}) {
    int altered = 0;
    for (int bits = 0; bits <= 0xFFFF; ++bits) {
      const std::string bytes = {char(bits), char(bits >> 8)};
      const double value = load_floating(scalar, bytes.data());
      std::string again;
      append_number(again, scalar, value);
      altered += again != bytes && !std::isnan(value);
    }
    CHECK(altered == 0);
  }
}

}  // namespace
}  // namespace crosswarp::cli
