// Intrinsics. A row is an expression of x, y and z, and the same for the host.
#pragma once

// clang-format off
// The operands are unsigned long long; a, b and c are their low words, and i and j those as int.
#define INTEGER_INTRINSICS(ROW) \
  ROW(__popc(a) + 100 * __popcll(x), std::popcount(a) + 100 * std::popcount(x)) \
  ROW(__clz(a) + 100 * __clzll(x), std::countl_zero(a) + 100 * std::countl_zero(x)) \
  ROW(__ffs(a) + 100 * __ffsll(x), ffs(i) + 100 * ffsll(std::int64_t(x))) \
  ROW(__brev(a), reversed(x) >> 32) \
  ROW(__brevll(x), reversed(x)) \
  ROW(__fns(a, b % 32, int(c % 9) - 4), nth_set_bit(a, int(b % 32), int(c % 9) - 4)) \
  ROW(__byte_perm(a, b, c), parts<std::uint8_t>(0x03020100, 0, [&](int k, int) { return joined >> 8 * (c >> 4 * k & 7); })) \
  ROW(__funnelshift_l(a, b, c), joined << c % 32 >> 32) \
  ROW(__funnelshift_lc(a, b, c % 70), joined << std::min(c % 70, 32u) >> 32) \
  ROW(__funnelshift_r(a, b, c), unsigned(joined >> c % 32)) \
  ROW(__funnelshift_rc(a, b, c % 70), unsigned(joined >> std::min(c % 70, 32u))) \
  ROW(__mul24(i, j), int((std::int64_t(x << 40) >> 40) * (std::int64_t(y << 40) >> 40))) \
  ROW(__umul24(a, b), a % (1 << 24) * (b % (1 << 24))) \
  ROW(__mulhi(i, j), Wide(i) * j >> 32) \
  ROW(__umulhi(a, b), Wide(a) * b >> 32) \
  ROW(__mul64hi(x, y), Wide(std::int64_t(x)) * std::int64_t(y) >> 64) \
  ROW(__umul64hi(x, y), UnsignedWide(x) * y >> 64) \
  ROW(__hadd(i, j), (Wide(i) + j) >> 1) \
  ROW(__rhadd(i, j), (Wide(i) + j + 1) >> 1) \
  ROW(__uhadd(a, b), (Wide(a) + b) >> 1) \
  ROW(__urhadd(a, b), (Wide(a) + b + 1) >> 1) \
  ROW(__sad(i, j, c), unsigned(std::abs(std::int64_t(i) - j) + c)) \
  ROW(__usad(a, b, c), unsigned(std::abs(std::int64_t(a) - b) + c)) \
  ROW(__dp4a(i, j, int(c)), int((dot<std::int8_t, std::int8_t>(a, b) + c))) \
  ROW(__dp4a(a, b, c), (dot<std::uint8_t, std::uint8_t>(a, b) + c)) \
  ROW(__dp2a_lo(i, j, int(c)), int((dot<std::int16_t, std::int8_t>(a, b) + c))) \
  ROW(__dp2a_hi(a, b, c), (dot<std::uint16_t, std::uint8_t>(a, b >> 16) + c)) \
  ROW(min(i, b), std::min(a, b)) \
  ROW(max(i, j), std::max(i, j)) \
  ROW(llmin(x, y), std::min<std::int64_t>(x, y)) \
  ROW(max(x, y), std::max(x, y)) \
  ROW(unsigned(abs(i)), std::abs(std::int64_t(i))) \
  ROW(__vabsss2(a), EACH(int16_t, std::min(std::abs(p), 32767))) \
  ROW(__vnegss2(a), EACH(int16_t, std::min(-p, 32767))) \
  ROW(__vnegss4(a), EACH(int8_t, std::min(-p, 127))) \
  ROW(__vadd4(a, b), EACH(uint8_t, p + q)) \
  ROW(__vaddss2(a, b), EACH(int16_t, std::clamp(p + q, -32768, 32767))) \
  ROW(__vaddus4(a, b), EACH(uint8_t, std::min(p + q, 255))) \
  ROW(__vsubss4(a, b), EACH(int8_t, std::clamp(p - q, -128, 127))) \
  ROW(__vsubus2(a, b), EACH(uint16_t, std::max(p - q, 0))) \
  ROW(__vavgs4(a, b), EACH(int8_t, std::lround((p + q) / 2.0))) \
  ROW(__vavgu2(a, b), EACH(uint16_t, (p + q + 1) / 2)) \
  ROW(__vhaddu4(a, b), EACH(uint8_t, (p + q) / 2)) \
  ROW(__vabsdiffs2(a, b), EACH(int16_t, std::abs(p - q))) \
  ROW(__vsadu4(a, b), (dot<std::uint8_t, std::uint8_t>(EACH(uint8_t, std::abs(p - q)), 0x01010101))) \
  ROW(__vmaxs4(a, b), EACH(int8_t, std::max(p, q))) \
  ROW(__vminu2(a, b), EACH(uint16_t, std::min(p, q))) \
  ROW(__vcmpeq4(a, b), EACH(uint8_t, p == q ? 255 : 0)) \
  ROW(__vcmpgts2(a, b), EACH(int16_t, p > q ? 65535 : 0)) \
  ROW(__vsetleu4(a, b), EACH(uint8_t, p <= q)) \
  ROW(__nv_bswap32(a), parts<std::uint8_t>(0x03020100, 0, [&](int k, int) { return a >> 8 * (3 - k); })) \
  ROW((__vibmax_s32(i, j, &high), high), i >= j) \
  ROW((__vibmin_u16x2(a, b, &high, &low), 2 * high + low), 2 * (a >> 16 <= b >> 16) + (a % 65536 <= b % 65536)) \
  ROW(__vimin3_u32(a, b, c), std::min({a, b, c})) \
  ROW(__viaddmax_s32_relu(i, j, c), std::max({int(a + b), int(c), 0})) \
  ROW(__vimax_s16x2_relu(a, b), EACH(int16_t, std::max({p, q, 0})))

// The host computes in the rounding mode that `mode` names. The operands are floats or doubles,
// and n is an integer.
#define ROUNDED_FLOATS(ROW, mode) \
  ROW(__fadd_##mode(x, y), x + y) \
  ROW(__fsub_##mode(x, y), x - y) \
  ROW(__fmul_##mode(x, y), x * y) \
  ROW(__fdiv_##mode(x, y), x / y) \
  ROW(__frcp_##mode(x), 1 / x) \
  ROW(__fsqrt_##mode(x), std::sqrt(x)) \
  ROW(__fmaf_##mode(x, y, z), std::fma(x, y, z)) \
  ROW(__fadd_##mode(__fmul_##mode(x, y), z), x * y + z) \
  ROW(__int2float_##mode(n), float(int(n))) \
  ROW(__uint2float_##mode(n), float(unsigned(n))) \
  ROW(__ll2float_##mode(n), float(n)) \
  ROW(__ull2float_##mode(n), float(static_cast<long double>(std::uint64_t(n)))) \
  ROW(__float2int_##mode(x), (saturated<int>(x, 0))) \
  ROW(__float2uint_##mode(x), (saturated<unsigned>(x, 0))) \
  ROW(__float2ll_##mode(x), (saturated<std::int64_t>(x, INT64_MIN))) \
  ROW(__float2ull_##mode(x), (saturated<std::uint64_t>(x, 1ull << 63)))

#define ROUNDED_DOUBLES(ROW, mode) \
  ROW(__dadd_##mode(x, y), x + y) \
  ROW(__dmul_##mode(x, y), x * y) \
  ROW(__ddiv_##mode(x, y), x / y) \
  ROW(__dsqrt_##mode(x), std::sqrt(x)) \
  ROW(__fma_##mode(x, y, z), std::fma(x, y, z)) \
  ROW(__double2float_##mode(x), float(x)) \
  ROW(__ll2double_##mode(n), double(n)) \
  ROW(__ull2double_##mode(n), double(static_cast<long double>(std::uint64_t(n)))) \
  ROW(__double2int_##mode(x), (saturated<int>(x, INT32_MIN))) \
  ROW(__double2uint_##mode(x), (saturated<unsigned>(x, 1u << 31))) \
  ROW(__double2ll_##mode(x), (saturated<std::int64_t>(x, INT64_MIN))) \
  ROW(__double2ull_##mode(x), (saturated<std::uint64_t>(x, 1ull << 63)))
// clang-format on

/// A result as bits, with one pattern for every NaN.
template <typename T>
constexpr unsigned long long bits_of(T value) {
  if constexpr (T(0.5) != 0.5) {
    return static_cast<unsigned long long>(value);
  } else if constexpr (sizeof(T) == 4) {
    return value != value ? ~0ull : __builtin_bit_cast(unsigned, value);
  } else {
    return value != value ? ~0ull : __builtin_bit_cast(unsigned long long, value);
  }
}
