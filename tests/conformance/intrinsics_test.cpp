// Integer intrinsics against wider arithmetic, and rounding modes against the host's own.

#include <strings.h>

#include <algorithm>
#include <cfenv>

#include "tests/conformance/kernels/intrinsic_rows.cuh"
#include "tests/conformance/rows.hpp"

namespace crosswarp::conformance {
namespace {

using Bits = std::uint64_t;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

const std::vector<Bits> edge_integers = {0,          1,         0x7f7f7fff, 0x7fffffff, 0x80000000,
                                         0x80808080, INT64_MAX, 1ull << 63, ~0ull};

Bits random_integer(Bits& state) { return next_random(state) >> next_random(state) % 3 * 19; }

Bits reversed(Bits x) {
  Bits result = 0;
  for (int bit = 0; bit < 64; ++bit) result = result << 1 | (x >> bit & 1);
  return result;
}

unsigned nth_set_bit(unsigned mask, int base, int offset) {
  std::vector<int> places;
  for (int bit = 0; bit < 32; ++bit) {
    const bool counts = offset == 0 ? bit == base : offset > 0 ? bit >= base : bit <= base;
    if (counts && mask >> bit & 1) places.push_back(bit);
  }
  if (offset < 0) std::reverse(places.begin(), places.end());
  const std::size_t index = std::max(std::abs(offset), 1) - 1;
  return index < places.size() ? places[index] : -1;
}

template <typename Part>
using Parts = std::array<Part, 4 / sizeof(Part)>;

template <typename Part>
unsigned parts(unsigned a, unsigned b, const std::function<std::int64_t(int, int)>& operation) {
  auto result = std::bit_cast<Parts<Part>>(a);
  for (std::size_t k = 0; k < result.size(); ++k) {
    result[k] = Part(operation(result[k], std::bit_cast<Parts<Part>>(b)[k]));
  }
  return std::bit_cast<unsigned>(result);
}
#define EACH(Part, value) \
  parts<std::Part>(a, b, [](int p, [[maybe_unused]] int q) { return value; })

template <typename A, typename B>
unsigned dot(unsigned a, unsigned b) {
  unsigned sum = 0;
  for (std::size_t k = 0; k < 4 / sizeof(A); ++k) {
    sum += std::bit_cast<Parts<A>>(a)[k] * std::bit_cast<Parts<B>>(b)[k];
  }
  return sum;
}

template <typename Integer>
Integer saturated(long double x, Integer for_nan) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(x)) return for_nan;
  return Integer(std::clamp<long double>(nearbyintl(x), Limits::min(), Limits::max()));
}

#define NAME(value, reference) #value,
#define RESULT(value, reference) Bits(reference),
#define RESULT_BITS(value, reference) bits_of(reference),

/// `results(i)` gives one element of every row.
void expect_columns(Rows<Bits>& rows, const std::vector<const char*>& names, std::size_t length,
                    const std::function<std::vector<Bits>(std::size_t)>& results) {
  std::vector<std::vector<Bits>> wanted;
  for (std::size_t i = 0; i < length; ++i) wanted.push_back(results(i));
  for (std::size_t row = 0; row < names.size(); ++row) {
    rows.expect(names[row], [&](int i) { return wanted[i][row]; });
  }
}

std::vector<Bits> integer_results(Bits x, Bits y, Bits z) {
  const auto a = unsigned(x), b = unsigned(y), c = unsigned(z);
  const auto i = int(a), j = int(b);
  const Bits joined = y << 32 | a;
  return {INTEGER_INTRINSICS(RESULT)};
}

DEVICE_TEST("integer intrinsics agree with wider arithmetic") {
  const auto operands = operand_triples(edge_integers, sized(2000, 20), random_integer);
  const std::size_t length = operands.size() / 3;
  const std::vector<const char*> names = {INTEGER_INTRINSICS(NAME)};
  const auto results = rig.output<Bits>(names.size() * length);
  rig.launch(rig.kernel("intrinsics.cu", "integers"), {length / 64 + 1, 64}, rig.upload(operands),
             results, length);
  Rows rows(rig, results, length);
  expect_columns(rows, names, length, [&](std::size_t i) {
    return integer_results(operands[i], operands[length + i], operands[2 * length + i]);
  });
}

// An indirect call keeps the arithmetic between the changes of rounding mode.
template <typename T>
using Rounded = std::function<std::vector<Bits>(T x, T y, T z, std::int64_t n)>;

template <typename T>
void check_modes(Rig& rig, const std::string& kernel, const std::vector<const char*>& names,
                 const Rounded<T>& reference) {
  const std::vector<T> edges = edge_numbers<T>();
  const auto count = edges.size() * edges.size() * edges.size();
  auto operands = operand_triples(edges, sized(6000, 20), random_number<T>);
  const std::size_t length = operands.size() / 3;
  // Products that nearly cancel their addend leave the most to the rounding.
  for (std::size_t i = count; i < length; i += 4) {
    operands[2 * length + i] = -operands[i] * operands[length + i];
  }
  const auto integers = operand_triples(edge_integers, length, random_integer);
  const auto results = rig.output<Bits>(4 * names.size() * length);
  rig.launch(rig.kernel("intrinsics.cu", kernel), {length / 64 + 1, 64}, rig.upload(operands),
             rig.upload(integers), results, length);

  Rows rows(rig, results, length);
  for (const int mode : {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) {
    CAPTURE(mode);
    expect_columns(rows, names, length, [&](std::size_t i) {
      std::fesetround(mode);
      auto wanted = reference(operands[i], operands[length + i], operands[2 * length + i],
                              std::int64_t(integers[i]));
      std::fesetround(FE_TONEAREST);
      return wanted;
    });
  }
}

DEVICE_TEST("float intrinsics round in all four modes, and conversions saturate") {
  const Capabilities& device = rig.device.capabilities();
  if (!rig.has(device.float_denormals && device.correctly_rounded_division, "IEEE floats")) return;
  check_modes<float>(rig, "floats", {ROUNDED_FLOATS(NAME, mode)},
                     [](float x, float y, float z, std::int64_t n) -> std::vector<Bits> {
                       return {ROUNDED_FLOATS(RESULT_BITS, mode)};
                     });
}

DEVICE_TEST("double intrinsics round in all four modes, and conversions saturate") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_modes<double>(rig, "doubles", {ROUNDED_DOUBLES(NAME, mode)},
                      [](double x, double y, double z, std::int64_t n) -> std::vector<Bits> {
                        return {ROUNDED_DOUBLES(RESULT_BITS, mode)};
                      });
}

#undef EACH
#undef NAME
#undef RESULT
#undef RESULT_BITS

}  // namespace
}  // namespace crosswarp::conformance
