// Uses of the standard library, which the host computes with its own and the device with ours.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "both_sides.cuh"

static_assert(std::is_same_v<std::common_type_t<short, float, long>, float>);
static_assert(std::is_same_v<std::make_unsigned_t<std::int64_t>, std::uint64_t>);
static_assert(std::is_same_v<std::decay_t<const int (&)[2]>, const int*>);
static_assert(std::is_same_v<std::invoke_result_t<std::less<>, int, float>, bool>);
static_assert(std::is_same_v<decltype(std::sqrt(2)), double>);
static_assert(std::is_same_v<decltype(std::fmax(1.0f, 2.0f)), float>);
static_assert(std::conjunction_v<std::is_signed<char>, std::negation<std::is_pointer<int>>>);
static_assert(std::is_trivially_copyable_v<std::array<int, 3>> && sizeof(std::array<int, 3>) == 12);
static_assert(std::extent_v<int[2][5], 1> == 5 && !std::is_convertible_v<int*, int>);
static_assert(std::numeric_limits<double>::lowest() == -DBL_MAX);
static_assert(std::numeric_limits<double>::epsilon() == DBL_EPSILON);
static_assert(std::numeric_limits<double>::min_exponent10 == DBL_MIN_10_EXP);
static_assert(std::numeric_limits<double>::max_digits10 == 17);
static_assert(std::numeric_limits<long long>::min() == LLONG_MIN);
static_assert(std::numeric_limits<const std::uint64_t>::max() == UINT64_MAX);

constexpr int library_results = 44;

template <typename T>
BOTH_SIDES float* write_limits(float* out) {
  using Limits = std::numeric_limits<T>;
  for (const T value : {Limits::min(), Limits::max(), Limits::lowest(), Limits::epsilon(),
                        Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()}) {
    *out++ = float(value);
  }
  *out++ = Limits::digits + 100 * Limits::digits10 + 10000 * Limits::max_exponent;
  return out;
}

template <std::size_t... Indices>
BOTH_SIDES int weighted(const std::array<int, 5>& items, std::index_sequence<Indices...>) {
  return ((std::get<Indices>(items) * int(Indices)) + ...);
}

BOTH_SIDES void use_library(const int* values, float* out) {
  out = write_limits<bool>(write_limits<short>(write_limits<float>(out)));

  std::array<int, 5> items{};
  std::copy(values, values + 5, items.begin());
  std::swap(items.front(), items.back());
  auto [low, high] = std::make_pair(std::min({items[0], items[1], items[2]}), items[3]);
  std::tie(low, high) = std::make_tuple(std::min(low, high), std::max(low, high));
  const auto [whole, real] = std::tuple<int, float>(low, 0.5f);
  const int sorted[] = {-50, -7, -7, 0, 31, 80};
  std::array<int, 6> counted{};
  std::iota(counted.begin(), counted.end(), low);
  const std::span middle = std::span(counted).subspan(1, 4);
  std::reverse(middle.begin(), middle.end());
  std::transform(middle.begin(), middle.end(), middle.begin(), [](int x) { return 3 * x; });
  std::fill_n(std::copy_n(values, 1, counted.begin()), 1, int(std::size(sorted)));
  const auto bits = unsigned(items[4]);
  for (const long value : std::initializer_list<long>{
           weighted(items, std::make_index_sequence<5>()),
           std::accumulate(items.begin(), items.end(), 0, std::bit_xor<int>()),
           std::max_element(items.begin(), items.end()) - items.begin(),
           std::clamp(items[4], low, high) + whole * int(4 * real),
           std::lower_bound(std::begin(sorted), std::end(sorted), items[1] / 7 * 7) - sorted,
           std::upper_bound(std::begin(sorted), std::end(sorted), items[1] / 7 * 7) - sorted,
           std::make_pair(items[0] % 2, items[1]) < std::make_pair(items[2] % 2, items[3]),
           counted[0] + 2 * counted[1] + 3 * counted[2] + 5 * middle.last(1)[0] + counted[5],
           std::distance(sorted, std::find(sorted, sorted + 6, items[1] / 7 * 7)),
           std::gcd(items[0], items[1]) + std::lcm(items[2], items[3]),
           std::minmax(items[0], items[1]).second + long(1000 * std::numbers::inv_sqrtpi),
           std::popcount(bits) + 64 * std::countl_one(bits),
           std::bit_ceil(bits % 999) + std::rotr(bits, items[0]) % 999,
           std::exchange(low, 3) + std::lround(0.5f * float(items[2]))}) {
    *out++ = float(value);
  }

  const std::complex<float> z(float(items[0]) / 50, 1.5f), w(0.5f, float(items[1]) / 50);
  for (const std::complex<float> value :
       {z * w + 2.0f, z / w - std::conj(z), std::sqrt(z) * std::abs(w) + std::exp(w)}) {
    *out++ = value.real(), *out++ = value.imag();
  }
}
