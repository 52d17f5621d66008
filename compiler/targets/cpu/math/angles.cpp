// The trigonometric functions and their inverses.
#include "compiler/targets/cpu/math/numbers.hpp"

namespace crosswarp::math {
namespace {

template <typename T>
constexpr Wide<T> quarter_turn{pick<T>(0x1.921fb6p+0F, 0x1.921fb54442d18p+0),
                               pick<T>(-0x1.777a5cp-25F, 0x1.1a62633145c07p-54)};
/// Up to here an angle is reduced by three parts of pi.
template <typename T>
constexpr T longest_short_angle = pick<T>(0x1p17F, 0x1p20);

/// The bits of 1 / (2 pi), after two words of zeros.
constexpr uint32_t inverse_turn[] = {
    0x00000000, 0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410,
    0x7f9458ea, 0xf7aef158, 0x6dc91b8e, 0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf,
    0xba208d7d, 0x4baed121, 0x3a671c09, 0xad17df90, 0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e,
    0xc7fe25ff, 0xf7816603, 0xfbcbc462, 0xd6829b47, 0xdb4d9fb3, 0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b,
    0x5d49eeb1, 0xfaf97c5e, 0xcf41ce7d, 0xe294a4ba, 0x9afed7ec, 0x47e35742, 0x1580cc11, 0xbf1edaea};

/// The fraction of a turn that |x| is past a whole number of them, in 128 bits.
struct Turn {
  uint64_t high = 0;
  uint64_t low = 0;
};

/// Multiplies by just those bits of 1 / (2 pi) that give a fraction, a word at a time.
template <typename T>
Turn turn_of(T x) {
  constexpr uint64_t unit = 1ULL << fraction_bits<T>;
  const uint64_t bits = bits_of(magnitude(x));
  const uint64_t mantissa = bits % unit + unit;
  const uint32_t first = static_cast<uint32_t>(bits / unit) + 64 - fraction_bits<T> -
                         (std::numeric_limits<T>::max_exponent - 1);
  Turn turn;
  uint64_t carry = 0;
#pragma nounroll
  for (uint32_t index = is_float<T> ? 3 : 6; index-- != 0;) {
    const uint32_t* pair = inverse_turn + first / 32 + index;
    const uint64_t word = (uint64_t{pair[0]} << 32 | pair[1]) << first % 32 >> 32;
    const uint64_t lower = static_cast<uint32_t>(mantissa) * word + static_cast<uint32_t>(carry);
    carry = (mantissa >> 32) * word + (carry >> 32) + (lower >> 32);
    turn = {turn.high >> 32 | lower << 32, turn.low >> 32 | turn.high << 32};
  }
  return turn;
}

/// An angle as remainder + count * step. Only the low bits of the count are right.
template <typename Remainder, typename Count>
struct Reduced {
  Remainder remainder;
  Count count;
};

/// x + shift * pi / 2 in steps of `Quarters` quarter turns, for a shift of 0 or 1.
template <int Quarters>
[[gnu::always_inline]] inline Reduced<float, uint32_t> reduce(float x, int shift) {
  const float offset = shift == 0 ? -0.0F : 1.0F / Quarters;
  constexpr float inverse = 0.636619772F / Quarters;
  const float rounded =
      shift == 0 ? x * inverse + rounder<float> : x * inverse + offset + rounder<float>;
  const float n = shift == 0 ? rounder<float> - rounded : rounder<float> - rounded + offset;
  float r = fused(n, Quarters * quarter_turn<float>.high, x);
  r = fused(n, Quarters * quarter_turn<float>.low, r);
  r = fused(n, Quarters * -0x1.ee59dap-50F, r);
  if (!(magnitude(x) > longest_short_angle<float>)) [[likely]] {
    return {r, bits_of(rounded)};
  }
  const uint64_t turn = (x < 0 ? -turn_of(x).high : turn_of(x).high) + (uint64_t(shift) << 62);
  constexpr int whole_bits = 3 - Quarters;
  const auto rest = static_cast<double>(static_cast<int64_t>(turn << whole_bits));
  // x - x is NaN for an infinity.
  return {static_cast<float>(rest * (Quarters * 0x1.921fb54442d18p-64)) + (x - x),
          static_cast<uint32_t>((turn + (1ULL << (63 - whole_bits))) >> (64 - whole_bits))};
}

/// For |r| up to pi / 2.
float sine_of(Reduced<float, uint32_t> angle) {
  const float r = angle.remainder;
  const float z = r * r;
  return negate_if_odd(
      r + r * z * polynomial(z, -0.1666666F, 0.0083330665F, -0.00019809432F, 2.605099e-06F),
      angle.count);
}

/// sin(pi * (x + shift)). From 2^24 on, every float is a whole number of turns.
float sine_of_half_turns(float x, double shift) {
  const double halves = (magnitude(x) < 0x1p24F ? x : x - x) + shift;
  const double rounded = halves + rounder<double>;
  const double r = (halves - (rounded - rounder<double>)) * 3.141592653589793;
  const double value = r * polynomial(r * r, 1.0, -0.16666659550272597, 0.0083330662428982,
                                      -0.00019809602703698046, 2.605780252307812e-06);
  return static_cast<float>(negate_if_odd(value, bits_of(rounded)));
}

using Quadrant = Reduced<Wide<double>, uint64_t>;

/// |x| in steps of a quarter turn.
[[gnu::always_inline]] inline Quadrant reduce(double x) {
  const double a = magnitude(x);
  const double rounded = a * 0.6366197723675814 + rounder<double>;
  const double n = rounder<double> - rounded;
  // Both operands are exact, and so is the sum where the second is the larger.
  Wide<double> r = wide_sum(fused(n, quarter_turn<double>.high, a), n * 0x1.1a626331p-54);
  r.low += n * 0x1.1701b839a252p-88;
  if (!(a > longest_short_angle<double>)) [[likely]] {
    return {r, bits_of(rounded)};
  }
  const Turn turn = turn_of(a);
  const uint64_t top = turn.high << 2 | turn.low >> 62;
  const uint64_t bottom = turn.low << 2;
  const auto real = [](uint64_t bits) { return static_cast<double>(static_cast<int64_t>(bits)); };
  r = wide_sum(real(top & ~0x7ffULL) * 0x1p-64,
               real((top & 0x7ff) << 42 | bottom >> 22) * 0x1p-106);
  r.low += real(bottom & 0x3fffff) * 0x1p-128 + (a - a);
  return {wide_product(r, quarter_turn<double>), (turn.high + (1ULL << 61)) >> 62};
}

/// These two are for |r| up to pi / 4.
Wide<double> sine_near_zero(Wide<double> r) {
  const double z = r.high * r.high;
  const double tail =
      polynomial(z, -0.16666666666666666, 0.008333333333330946, -0.000198412698367542,
                 2.7557316100283695e-06, -2.505113137221863e-08, 1.5918095236696045e-10);
  return {r.high, r.high * z * tail + r.low};
}

Wide<double> cosine_near_zero(Wide<double> r) {
  const double z = r.high * r.high;
  const double tail =
      polynomial(z, -0.5, 0.041666666666666664, -0.0013888888888887395, 2.480158729876295e-05,
                 -2.755731727031051e-07, 2.0876145972635077e-09, -1.1382611119025487e-11);
  return {1, z * tail - r.high * r.low};
}

double sine_of(Quadrant angle, uint64_t shift) {
  const uint64_t count = angle.count + shift;
  const double sine = sine_near_zero(angle.remainder).rounded();
  const double cosine = cosine_near_zero(angle.remainder).rounded();
  return negate_if_odd(count % 2 != 0 ? cosine : sine, count >> 1);
}

/// pi * |x| in steps of a quarter turn.
Quadrant reduce_half_turns(double x) {
  const double a = magnitude(x);
  const double quarters = 2 * a - 4 * __builtin_floor(0.5 * at_most(a, 0x1p53));
  const double rounded = quarters + rounder<double>;
  const double r = quarters - (rounded - rounder<double>);
  if (a >= 0x1p53) return {{a - a, 0}, 0};
  return {wide_product({r, -0.0}, quarter_turn<double>), bits_of(rounded)};
}

/// An odd function's value at x, from that at |x|.
double odd(double value, double x) { return negate_if_odd(value, bits_of(x) >> 63); }

/// (atan(x) / x - 1) / x^2, for z = x^2 up to 1.
float atan_tail(float z) {
  return polynomial(z, -0.33333167F, 0.19994147F, -0.14214285F, 0.10679223F, -0.07581154F,
                    0.04356009F, -0.016585084F, 0.002975537F);
}

double atan_tail(double z) {
  return polynomial(z, -0.3333333333333333, 0.1999999999999753, -0.14285714285384132,
                    0.11111111093490827, -0.09090908590891934, 0.07692298971033217,
                    -0.066665646992891, 0.05881506877793633, -0.05257973334284003,
                    0.04737749579527394, -0.04260356632600597, 0.03749486812533011,
                    -0.03127718906695966, 0.023696731580002028, -0.015535152475368989,
                    0.008368931178417298, -0.0034958859738989695, 0.0010496035084905863,
                    -0.00019996189377762772, 1.8061954618470585e-05);
}

/// count * pi / 2 + part, for a count up to 2.
template <typename T>
T after_quarters(T count, Wide<T> part) {
  const Wide<T> leading = wide_sum(count * quarter_turn<T>.high, part.high);
  return leading.high + (count * quarter_turn<T>.low + leading.low + part.low);
}

template <typename T>
T atan2(T y, T x) {
  const T across = magnitude(x);
  const T up = magnitude(y);
  const bool is_steep = up > across;
  const bool is_left = with_sign_of(T{1}, x) < 0;
  T slope = (is_steep ? across : up) / (is_steep ? up : across);
  if (up == across) slope = up == 0 ? 0 : 1;
  if (is_steep != is_left) slope = -slope;
  const T z = slope * slope;
  const T count = is_steep ? 1 : is_left ? 2 : 0;
  return with_sign_of(after_quarters(count, {slope, slope * z * atan_tail(z)}), y);
}

/// (asin(x) / x - 1) / x^2, for z = x^2 up to 1 / 4.
float asin_tail(float z) {
  return polynomial(z, 0.16666754F, 0.07495252F, 0.04547604F, 0.024152093F, 0.042211797F);
}

double asin_tail(double z) {
  return polynomial(z, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543,
                    0.030381944138531247, 0.02237217294214989, 0.017352392720869945,
                    0.013971212973553311, 0.011479177415181617, 0.0103228143502052,
                    0.005457506718563782, 0.01740087944288715, -0.014851887071528912,
                    0.028757851367602328);
}

/// `sign` times asin(a) for a up to a half, and times -acos(a) above.
template <typename T>
Wide<T> arc(T a, T sign) {
  const bool is_large = a > T{0.5};
  const T z = is_large ? T{0.5} - T{0.5} * a : a * a;
  const T root = -2 * square_root(z);
  const T leading = sign * (is_large ? root : a);
  return {leading, leading * z * asin_tail(z)};
}

template <typename T>
T asin(T x) {
  const T a = magnitude(x);
  return with_sign_of(after_quarters<T>(a > T{0.5} ? 1 : 0, arc<T>(a, 1)), x);
}

template <typename T>
T acos(T x) {
  const T a = magnitude(x);
  const T sign = with_sign_of(T{1}, -x);
  return after_quarters(a > T{0.5} ? 1 + sign : 1, arc(a, sign));
}

}  // namespace

extern "C" {

float cw_sin_f32(float x) {
  const float value = sine_of(reduce<2>(x, 0));
  return x == 0 ? x : value;
}
double cw_sin_f64(double x) { return odd(sine_of(reduce(x), 0), x); }
float cw_cos_f32(float x) { return sine_of(reduce<2>(x, 1)); }
double cw_cos_f64(double x) { return sine_of(reduce(x), 1); }
float cw_sinpi_f32(float x) { return sine_of_half_turns(x, -0.0); }
double cw_sinpi_f64(double x) { return odd(sine_of(reduce_half_turns(x), 0), x); }
float cw_cospi_f32(float x) { return sine_of_half_turns(x, 0.5); }
double cw_cospi_f64(double x) { return sine_of(reduce_half_turns(x), 1); }

float cw_tan_f32(float x) {
  const auto [r, count] = reduce<1>(x, 0);
  const float z = r * r;
  const float value = r + r * z *
                              polynomial(z, 0.33333108F, 0.13340013F, 0.053314466F, 0.024765288F,
                                         0.0025958647F, 0.009688937F);
  const float inverse = -1 / value;
  return x == 0 ? x : count % 2 != 0 ? inverse : value;
}

double cw_tan_f64(double x) {
  const auto [r, count] = reduce(x);
  const auto tidy = [](Wide<double> sum) { return wide_sum(sum.high, sum.low); };
  const Wide<double> sine = tidy(sine_near_zero(r));
  const Wide<double> cosine = tidy(cosine_near_zero(r));
  const bool swaps = count % 2 != 0;
  const Wide<double> above{swaps ? cosine.high : sine.high, swaps ? cosine.low : sine.low};
  const Wide<double> below{swaps ? sine.high : cosine.high, swaps ? sine.low : cosine.low};
  return odd(negate_if_odd(wide_quotient(above, below).rounded(), count), x);
}

float cw_atan_f32(float x) { return atan2(x, 1.0F); }
double cw_atan_f64(double x) { return atan2(x, 1.0); }
float cw_atan2_f32(float y, float x) { return atan2(y, x); }
double cw_atan2_f64(double y, double x) { return atan2(y, x); }
float cw_asin_f32(float x) { return asin(x); }
double cw_asin_f64(double x) { return asin(x); }
float cw_acos_f32(float x) { return acos(x); }
double cw_acos_f64(double x) { return acos(x); }

}  // extern "C"

}  // namespace crosswarp::math
