// The most common math functions, written to vectorise well.
//
// This file is not part of crosswarp-cc's own code: the build turns it into bitcode, which stands
// in for libclc's on the CPU. Most polynomials are minimax fits of the relative error on the stated
// intervals. Every function keeps CUDA's error bound with and without fused multiply-add.
#include <bit>
#include <cstdint>

using std::bit_cast;
using std::int32_t;
using std::uint32_t;
using std::uint64_t;

namespace {

constexpr float infinity = __builtin_inff();
constexpr uint32_t sign_bit = 1U << 31;
/// Adding one of these rounds to an integer, which the sum has in its low bits.
constexpr float float_rounder = 0x1.8p23F;
constexpr double double_rounder = 0x1.8p52;
/// Small multiples of the high part are exact.
constexpr float ln2_high = 0x1.62e4p-1F;
constexpr float ln2_low = 0x1.7f7d1cp-20F;

/// The coefficients start with the constant one.
template <typename T>
T polynomial(T x, T first, auto... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

/// These keep a NaN.
auto at_most(auto x, decltype(x) limit) { return x > limit ? limit : x; }
auto at_least(auto x, decltype(x) limit) { return x < limit ? limit : x; }

float with_sign_of(float magnitude, float x) { return __builtin_copysignf(magnitude, x); }

/// e^r, for |r| up to ln(2) / 2.
float exp_near_zero(float r) {
  return 1 + (r + r * r *
                      polynomial(r, 0.49999994F, 0.166665211F, 0.0416682661F, 0.0083686756F,
                                 0.00138207432F));
}

struct Scaled {
  float value;
  uint32_t exponent;  ///< Only its low nine bits count.
};

Scaled split_exp(float x) {
  const float rounded = x * 1.44269502F + float_rounder;
  const float n = rounded - float_rounder;
  return {exp_near_zero(x - n * ln2_high - n * ln2_low), bit_cast<uint32_t>(rounded)};
}

/// For a result that is a normal number.
float scale_normal(Scaled x) {
  return bit_cast<float>(bit_cast<uint32_t>(x.value) + (x.exponent << 23));
}

/// In two steps, of which only the second can round or overflow. Intel's processors take a hundred
/// cycles to underflow, which `vanishes` spares them.
float scale(Scaled x, bool vanishes) {
  const uint32_t half = x.exponent >> 1 << 23;
  const uint32_t one = bit_cast<uint32_t>(1.0F);
  return (vanishes ? 0 : x.value) * bit_cast<float>(one + half) *
         bit_cast<float>(one + (x.exponent << 23) - half);
}

/// A positive, finite number as (1 + fraction) * 2^exponent, with the sum within sqrt(2) of 1.
struct Split {
  float fraction;
  float exponent;
};

Split split(float x) {
  const bool is_subnormal = x < 0x1p-126F;
  const uint32_t bits = bit_cast<uint32_t>(x * (is_subnormal ? 0x1p23F : 1));
  const int32_t exponent = static_cast<int32_t>(bits - bit_cast<uint32_t>(0.707106781F)) >> 23;
  return {bit_cast<float>(bits - (exponent << 23)) - 1,
          static_cast<float>(exponent - (is_subnormal ? 23 : 0))};
}

/// `value`, unless `x` is zero, negative, infinite or NaN.
template <typename T>
T guard_logarithm(float x, T value) {
  const float special = x == 0 ? -infinity : x < 0 ? __builtin_nanf("") : x;
  return x > 0 && x < infinity ? value : special;
}

/// Good to 32 bits, as a power needs.
double wide_log2(float x) {
  const Split parts = split(x);
  const double f = parts.fraction;
  return parts.exponent +
         f * polynomial(f, 1.4426950409152475, -0.7213475254689019, 0.4808983328075648,
                        -0.3606727644019734, 0.2885396504816195, -0.24050514885720145,
                        0.20612563345733742, -0.1790516410465839, 0.15863778143037496,
                        -0.15664077859618863, 0.1564661082899063, -0.08875787266552657);
}

double wide_exp2(double x) {
  x = at_least(at_most(x, 200), -200);
  const double rounded = x + double_rounder;
  const double r = x - (rounded - double_rounder);
  return polynomial(r, 1.0, 0.6931472062883378, 0.24022651332449874, 0.05550327742602295,
                    0.00961800540967594, 0.0013400283109537602, 0.00015475898178108618) *
         bit_cast<double>((bit_cast<uint64_t>(rounded) + 1023) << 52);
}

/// An angle as remainder + pi * n, with the remainder within pi / 2 of zero.
struct Reduced {
  double remainder;
  uint64_t sign;  ///< The top bit is set if n is odd.
};

/// For |x| up to 2^20, where a multiple of pi's high part is exact.
Reduced reduce_short(double x, bool adds_quarter_turn) {
  const double halves = adds_quarter_turn ? x * 0.3183098861837907 + 0.5 : x * 0.3183098861837907;
  const double rounded = halves + double_rounder;
  const double n = rounded - double_rounder - (adds_quarter_turn ? 0.5 : 0);
  return {x - n * 0x1.921fb544p+1 - n * 1.2154201013012384e-10, bit_cast<uint64_t>(rounded) << 63};
}

/// Multiplies by just those bits of 1 / (2 pi) that give a fraction of a turn.
Reduced reduce_long(float x, bool adds_quarter_turn) {
  static constexpr uint32_t inverse_turn[] = {0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4,
                                              0x7d4d3770, 0x36d8a566, 0x4f10e410, 0x7f9458ea};
  const auto bits = bit_cast<uint32_t>(x);
  const uint32_t first = (bits >> 23 & 0xff) - 150 + 32;
  const auto word = [&](uint32_t index) -> uint64_t {
    const uint32_t* pair = inverse_turn + first / 32 + index;
    return __builtin_rotateleft64(uint64_t{pair[0]} << 32 | pair[1], first % 32) >> 32;
  };
  const uint64_t mantissa = (bits & 0x7fffff) | 0x800000;
  uint64_t turn = (mantissa * word(0) << 32) + mantissa * word(1) + (mantissa * word(2) >> 32);
  turn = (x < 0 ? -turn : turn) + (adds_quarter_turn ? 1ULL << 62 : 0);
  // x - x is NaN for an infinity.
  return {
      static_cast<double>(static_cast<std::int64_t>(turn << 1)) * 0x1.921fb54442d18p-63 + (x - x),
      (turn + (1ULL << 62)) & 1ULL << 63};
}

float sine_of(Reduced angle) {
  const double r = angle.remainder;
  const double value = r * polynomial(r * r, 1.0, -0.16666659550272597, 0.0083330662428982,
                                      -0.00019809602703698046, 2.605780252307812e-06);
  return static_cast<float>(bit_cast<double>(bit_cast<uint64_t>(value) ^ angle.sign));
}

[[gnu::always_inline]] inline float sine(float x, bool adds_quarter_turn) {
  Reduced angle = reduce_short(x, adds_quarter_turn);
  if (__builtin_fabsf(x) > 0x1p20F) [[unlikely]] {
    angle = reduce_long(x, adds_quarter_turn);
  }
  return sine_of(angle);
}

/// The angle pi * (x + shift). From 2^24 on, every float is a whole number of turns.
Reduced reduce_half_turns(float x, double shift) {
  const double halves = (__builtin_fabsf(x) < 0x1p24F ? x : x - x) + shift;
  const double rounded = halves + double_rounder;
  return {(halves - (rounded - double_rounder)) * 3.141592653589793, bit_cast<uint64_t>(rounded)
                                                                         << 63};
}

}  // namespace

extern "C" {

float cw_exp_f32(float x) { return scale(split_exp(at_least(at_most(x, 89), -104)), x <= -104); }

/// Taylor's series, whose fourteenth power no longer shows for |r| up to ln(2) / 2.
double cw_exp_f64(double x) {
  const double clamped = at_least(at_most(x, 710), -746);
  const double rounded = clamped * 1.4426950408889634 + double_rounder;
  const double n = rounded - double_rounder;
  const double high = clamped - n * 0x1.62e42fefa38p-1;
  const double low = n * 0x1.ef35793c7673p-45;
  const double r = high - low;
  const double tail =
      r * r *
      polynomial(r, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
  const auto exponent = bit_cast<uint64_t>(rounded);
  const uint64_t half = exponent >> 1 << 52;
  const auto one = bit_cast<uint64_t>(1.0);
  return (1 + (high + (tail - low))) * bit_cast<double>(one + half) *
         bit_cast<double>(one + (exponent << 52) - half);
}

float cw_exp2_f32(float x) {
  const float clamped = at_least(at_most(x, 129), -150);
  const float rounded = clamped + float_rounder;
  const float r = clamped - (rounded - float_rounder);
  return scale({exp_near_zero(r * 0.693147182F), bit_cast<uint32_t>(rounded)}, x <= -150);
}

float cw_log_f32(float x) {
  const auto [f, exponent] = split(x);
  const float tail =
      f * f *
          polynomial(f, -0.499999881F, 0.333333254F, -0.250016004F, 0.20002F, -0.166087627F,
                     0.14181219F, -0.132446885F, 0.129084989F, -0.0762286186F) +
      exponent * ln2_low;
  return guard_logarithm(x, exponent * ln2_high + (f + tail));
}

float cw_log2_f32(float x) { return guard_logarithm(x, static_cast<float>(wide_log2(x))); }

float cw_log10_f32(float x) {
  return guard_logarithm(x, static_cast<float>(wide_log2(x) * 0.3010299956639812));
}

float cw_pow_f32(float x, float y) {
  const float base = __builtin_fabsf(x);
  const float power = __builtin_fabsf(y);
  // From 2^23 on every float is whole, and from 2^24 on, even.
  const float whole = power < 0x1p23F ? power + 0x1p23F : power;
  const bool is_whole = !(power < 0x1p23F) || whole - 0x1p23F == power;
  const bool is_odd = is_whole && power < 0x1p24F && (bit_cast<uint32_t>(whole) & 1) != 0;

  auto result = static_cast<float>(wide_exp2(y * guard_logarithm(base, wide_log2(base))));
  if (y == 0 || x == 1 || (base == 1 && power == infinity)) result = 1;
  if (x < 0 && x > -infinity && !is_whole) result = __builtin_nanf("");
  return bit_cast<float>(bit_cast<uint32_t>(result) |
                         (is_odd ? bit_cast<uint32_t>(x) & sign_bit : 0));
}

float cw_sin_f32(float x) { return sine(x, false); }

float cw_cos_f32(float x) { return sine(x, true); }

float cw_sinpi_f32(float x) { return sine_of(reduce_half_turns(x, -0.0)); }

float cw_cospi_f32(float x) { return sine_of(reduce_half_turns(x, 0.5)); }

float cw_tanh_f32(float x) {
  const float a = at_most(__builtin_fabsf(x), 10);
  const float z = a * a;
  const float small = a + a * (z * polynomial(z, -0.333332837F, 0.133314863F, -0.0537431724F,
                                              0.0206497088F, -0.00571620278F));
  const float large = 1 - 2 / (scale_normal(split_exp(2 * a)) + 1);
  return with_sign_of(a >= 0.625F ? large : small, x);
}

float cw_erf_f32(float x) {
  const float a = at_most(__builtin_fabsf(x), 4);
  const float small = a + a * polynomial(a * a, 0.128379151F, -0.376125067F, 0.112819463F,
                                         -0.0267710611F, 0.0049993447F, -0.000602071697F);
  const float rest = polynomial(a, 0.12865217F, 0.635135889F, 0.106263168F, -0.0237853508F,
                                0.00365375844F, -0.000325649657F, 1.15218609e-05F);
  const float large = 1 - scale_normal(split_exp(-a - a * rest));
  return with_sign_of(a >= 0.92F ? large : small, x);
}

}  // extern "C"
