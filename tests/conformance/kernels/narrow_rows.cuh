// Half and bfloat16. A row is an expression whose result has 16 bits, and the same for the host.
// NAMED spells a function's name around the format's word.
#pragma once

// clang-format off
// The operands a, b and c are of the format; p is the pair (a, b), q is (b, c) and r is (c, a).
#define NARROW_ARITHMETIC(ROW) \
  ROW(a + b, bits(a + b)) \
  ROW(__hsub(a, b), bits(a - b)) \
  ROW(a * b, bits(a * b)) \
  ROW(a / b, bits(a / b)) \
  ROW(__hfma(a, b, c), bits(fused(a, b, c))) \
  ROW(__hfma_relu(a, b, c) + One(0), bits(std::max(fused(a, b, c), 0.0L) + 0)) \
  ROW(__hadd_sat(a, b), bits(a + b > 0 ? fminl(a + b, 1) : 0)) \
  ROW(hsqrt(a), bits(sqrtl(a))) \
  ROW(hfloor(a), bits(floorl(a))) \
  ROW(-a + One(1), bits(1 - a)) \
  ROW(__hmax(a, b), bits(a == b ? (a == 0 ? a + b : a) : fmaxl(a, b))) \
  ROW(__hmin(a, b), bits(a == b ? (a == 0 ? -(-a - b) : a) : fminl(a, b))) \
  ROW(__hmax_nan(a, b) + One(0), bits(std::isunordered(a, b) ? NAN : fmaxl(a, b) + 0)) \
  ROW(short((a < b) + 2 * (a != b) + 4 * __hne(a, b) + 8 * __hgeu(a, b) + 16 * __hisnan(a)), \
      (a < b) + 2 * (a != b) + 4 * std::islessgreater(a, b) + 8 * !(a < b) + 16 * std::isnan(a)) \
  ROW(short(__hisinf(a)), std::isinf(a) ? (a > 0 ? 1 : -1) : 0) \
  ROW(NAMED(__, 2short_rd)(a), std::isnan(a) ? 0 : int(std::clamp(floorl(a), -32768.0L, 32767.0L))) \
  ROW(short(a), std::isnan(a) ? 0 : int(std::clamp(a, -32768.0L, 32767.0L))) \
  ROW((p + q).y, bits(b + c)) \
  ROW(__hmul2(p, q).x, bits(a * b)) \
  ROW(__h2div(p, q).y, bits(b / c)) \
  ROW(__hfma2(p, q, r).x, bits(fused(a, b, c))) \
  ROW(__hfma2(p, q, r).y, bits(fused(b, c, a))) \
  ROW(__hgt2(p, q).y, bits(b > c)) \
  ROW(short(__hble2(p, q)), a <= b && b <= c) \
  ROW(One(__low2float(__lowhigh2highlow(p))), bits(b))

// x is a float and n an int.
#define NARROW_CONVERSIONS(ROW) \
  ROW(NAMED(__float2, )(x), bits(x)) \
  ROW(NAMED(__float2, _rz)(x), bits(x, truncl)) \
  ROW(NAMED(__float2, _ru)(x), bits(x, ceill)) \
  ROW(NAMED(__float2, _rd)(x), bits(x, floorl)) \
  ROW(NAMED(__int2, _rn)(n), bits(n)) \
  ROW(NAMED(__int2, _rd)(n), bits(n, floorl)) \
  ROW(NAMED(__ull2, _ru)(n), bits(std::uint64_t(n), ceill))
// clang-format on
