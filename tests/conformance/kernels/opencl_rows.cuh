// OpenCL C's builtins. A row is an expression with four 32-bit results, and one of them for the
// host. The device has vectors: x and y of float, i and j of int, and a and b of uint with the same
// bits. The host has one element of each.
#pragma once

// clang-format off
#define OPENCL_CONVERSIONS(ROW, mode, whole) \
  ROW(convert_int4_sat##mode(x), saturated<int>(whole(x))) \
  ROW(convert_uint4_sat##mode(x), saturated<unsigned>(whole(x))) \
  ROW(convert_int4(convert_char4_sat##mode(x)), saturated<std::int8_t>(whole(x))) \
  ROW(convert_int4(convert_long4_sat##mode(x) >> 32), saturated<std::int64_t>(whole(x)) >> 32) \
  ROW(convert_float4##mode(i), to_float(i, whole)) \
  ROW(convert_float4##mode(a), to_float(a, whole)) \
  ROW(convert_float4##mode(upsample(i, b)), to_float(std::int64_t(i) * (1ll << 32) + b, whole)) \
  ROW((vstore_half4##mode(x, 1, (half*)halves), vload_half4(1, (half*)halves)), float(half_format.value(half_format.bits(x, whole))))

#define OPENCL_BUILTINS(ROW) \
  OPENCL_CONVERSIONS(ROW, _rte, rintl) \
  OPENCL_CONVERSIONS(ROW, _rtz, truncl) \
  OPENCL_CONVERSIONS(ROW, _rtp, ceill) \
  OPENCL_CONVERSIONS(ROW, _rtn, floorl) \
  ROW(convert_int4_sat(x), saturated<int>(truncl(x))) \
  ROW(convert_uint4_sat(i), saturated<unsigned>(i)) \
  ROW(convert_int4_sat(a), saturated<int>(a)) \
  ROW(convert_int4(convert_ushort4_sat(i)), saturated<std::uint16_t>(i)) \
  ROW(convert_int4(convert_char4_sat(a)), saturated<std::int8_t>(a)) \
  ROW(abs(i), std::abs(std::int64_t(i))) \
  ROW(abs_diff(i, j), std::abs(std::int64_t(i) - j)) \
  ROW(add_sat(i, j), saturated<int>(1.0L * i + j)) \
  ROW(sub_sat(a, b), saturated<unsigned>(1.0L * a - b)) \
  ROW(sub_sat(i, j), saturated<int>(1.0L * i - j)) \
  ROW(isnan(nan(a)), -1) \
  ROW(mad_sat(i, j, i), saturated<int>(1.0L * i * j + i)) \
  ROW(rhadd(i, j), (std::int64_t(i) + j + 1) >> 1) \
  ROW(mul_hi(i, j), std::int64_t(i) * j >> 32) \
  ROW(mad_hi(a, b, a), (std::uint64_t(a) * b >> 32) + a) \
  ROW(mul24(i >> 8, j >> 8), std::int64_t(i >> 8) * (j >> 8)) \
  ROW(clz(a) + 100 * popcount(b), std::countl_zero(a) + 100 * std::popcount(b)) \
  ROW(rotate(a, b), std::rotl(a, int(b % 32))) \
  ROW(convert_int4(rotate(convert_short4(i), convert_short4(j))), std::int16_t(std::rotl(std::uint16_t(a), int(b % 16)))) \
  ROW(clamp(i, -1000, 1 << 20), std::clamp(i, -1000, 1 << 20)) \
  ROW(select(a, b, i < j), i < j ? b : a) \
  ROW(shuffle(shuffle2(i, j, (uint4)(7, 6, 5, 4)), (uint4)(3, 2, 1, 0)), j) \
  ROW(isnan(x) + 2 * isnormal(x) + 4 * signbit(x) + 8 * isless(x, y), -(std::isnan(x) + 2 * std::isnormal(x) + 4 * std::signbit(x) + 8 * (x < y))) \
  ROW(ilogb(select(x, (float4)1, (x == 0) | isnan(x))), x == 0 || std::isnan(x) ? 0 : std::ilogb(x)) \
  ROW(ldexp(x, i >> 23), std::ldexp(x, i >> 23)) \
  ROW(nextafter(x, y), std::nextafter(x, y)) \
  ROW(fmod(x, y), std::fmod(x, y)) \
  ROW(clamp(x, 0.5f, 2.0f), float(fminl(fmaxl(x, 0.5), 2))) \
  ROW(fmax(x, 2.0f), fmaxl(x, 2) == 2 ? 2.0f : x)
// clang-format on
