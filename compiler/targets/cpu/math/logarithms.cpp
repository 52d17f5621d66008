// Logarithms and powers.
#include "compiler/targets/cpu/math/exponential.hpp"

namespace crosswarp::math {
namespace {

/// A positive, finite number as (1 + fraction) * 2^exponent, with the sum within sqrt(2) of 1.
template <typename T>
struct Split {
  T fraction;
  T exponent;
};

template <typename T>
Split<T> split(T x) {
  constexpr int shift = fraction_bits<T>;
  const bool is_subnormal = x < std::numeric_limits<T>::min();
  const Bits<T> bits = bits_of(x * (is_subnormal ? pick<T>(0x1p23F, 0x1p52) : 1));
  const Bits<T> one = bits_of<T>(1);
  const Bits<T> biased = (bits + (one - bits_of<T>(0.7071067811865476))) >> shift;
  // Only AVX-512 converts 64-bit integers.
  const T exponent = bit_cast<T>(bits_of(rounder<T>) + biased);
  constexpr T bias = rounder<T> + std::numeric_limits<T>::max_exponent - 1;
  return {bit_cast<T>(bits + one - (biased << shift)) - 1,
          exponent - (is_subnormal ? bias + shift : bias)};
}

/// `value`, unless `x` is zero, negative, infinite or NaN.
template <typename T, typename Result>
Result guard_logarithm(T x, Result value) {
  const T special = x == 0 ? -infinity<T> : x < 0 ? not_a_number<T> : x;
  return x > 0 && x < infinity<T> ? value : special;
}

/// log(1 + f) - f.
float log_tail(float f) {
  return f * f *
         polynomial(f, -0.499999881F, 0.333333254F, -0.250016004F, 0.20002F, -0.166087627F,
                    0.14181219F, -0.132446885F, 0.129084989F, -0.0762286186F);
}

/// From log(1 + f) = 2 atanh(s), where 2s = f - sf.
double log_tail(double f) {
  const double s = f / (2 + f);
  const double z = s * s;
  const double rest = z * polynomial(z, 0.666666666666667, 0.3999999999989945, 0.28571428626001427,
                                     0.22222211130560723, 0.18182889433757676, 0.15331711346668644,
                                     0.14616576421689886);
  const double half_square = 0.5 * f * f;
  return s * (half_square + rest) - half_square;
}

/// log(x) + small.
template <typename T>
T log(T x, T small = -0.0) {
  const auto [f, exponent] = split(x);
  const T tail = log_tail(f) + (exponent * ln2_low<T> + small);
  return guard_logarithm(x, exponent * ln2_high<T> + (f + tail));
}

template <typename T>
T log1p(T x) {
  const T sum = 1 + x;
  return with_sign_of(log(sum, (x - (sum - 1)) / sum), x);
}

/// Good to 32 bits, as a power needs.
double wide_log2(float x) {
  const Split<float> parts = split(x);
  const double f = parts.fraction;
  return parts.exponent +
         f * polynomial(f, 1.4426950409152475, -0.7213475254689019, 0.4808983328075648,
                        -0.3606727644019734, 0.2885396504816195, -0.24050514885720145,
                        0.20612563345733742, -0.1790516410465839, 0.15863778143037496,
                        -0.15664077859618863, 0.1564661082899063, -0.08875787266552657);
}

double wide_exp2(double x) {
  x = at_least(at_most(x, 200), -200);
  const double rounded = x + rounder<double>;
  const double r = x - (rounded - rounder<double>);
  return polynomial(r, 1.0, 0.6931472062883378, 0.24022651332449874, 0.05550327742602295,
                    0.00961800540967594, 0.0013400283109537602, 0.00015475898178108618) *
         Scaled<double>{1, bits_of(rounded)}.normal();
}

/// Good to 63 bits. The first two terms of 2 atanh(s) = 2s + 2s^3 / 3 + ... are wide.
Wide<double> wide_log(double x) {
  const auto [f, exponent] = split(x);
  const double inverse = 1 / (2 + f);
  const double s = f * inverse;
  const double s_low = fused(-s, f, f - 2 * s) * inverse;
  const Wide<double> square = wide_product(s, s);
  const double z = square.high;
  const double rest = 0x1.5555555555555p-55 +
                      z * polynomial(z, 0.40000000000000024, 0.2857142857133851, 0.2222222227110069,
                                     0.18181808247814057, 0.15385574776827277, 0.13285958087793207,
                                     0.12913609606477888);
  Wide<double> cube = wide_product(z, s);
  cube.low += square.low * s;
  const Wide<double> second = wide_product(cube, {2.0 / 3, rest});
  const Wide<double> first = wide_sum(exponent * ln2_high<double>, 2 * s);
  const Wide<double> both = wide_sum(first.high, second.high);
  const double lows = exponent * ln2_low<double> + 2 * s_low * (1 + z + z * z);
  return wide_sum(both.high, second.low + (lows + (first.low + both.low)));
}

/// log(x) * factor.
double scaled_log(double x, Wide<double> factor) {
  const auto [f, exponent] = split(x);
  const Wide<double> leading = wide_sum(exponent * ln2_high<double>, f);
  const double tail = log_tail(f) + (exponent * ln2_low<double> + leading.low);
  return guard_logarithm(x, wide_product(wide_sum(leading.high, tail), factor).rounded());
}

/// base^y for a base that is not negative, but for 1^y and base^0.
float positive_power(float base, float y) {
  return static_cast<float>(wide_exp2(y * guard_logarithm(base, wide_log2(base))));
}

double positive_power(double base, double y) {
  const Wide<double> logarithm = wide_log(base);
  const Wide<double> power = wide_product(y, guard_logarithm(base, logarithm.high));
  return wide_exp(power.high, y * logarithm.low + power.low);
}

template <typename T>
T pow(T x, T y) {
  const T base = magnitude(x);
  const T power = magnitude(y);
  // From here on every number is whole, and from twice that, even.
  constexpr T spaced = pick<T>(0x1p23F, 0x1p52);
  const T whole = power < spaced ? power + spaced : power;
  const bool is_whole = !(power < spaced) || whole - spaced == power;
  T result = positive_power(base, y);
  if (y == 0 || x == 1 || (base == 1 && power == infinity<T>)) result = 1;
  if (x < 0 && x > -infinity<T> && !is_whole) result = not_a_number<T>;
  const Bits<T> is_negative = bits_of(x) >> (8 * sizeof(T) - 1);
  return negate_if_odd(result, is_whole && power < 2 * spaced ? bits_of(whole) & is_negative : 0);
}

}  // namespace

extern "C" {

float cw_log_f32(float x) { return log(x); }
double cw_log_f64(double x) { return log(x); }
float cw_log1p_f32(float x) { return log1p(x); }
double cw_log1p_f64(double x) { return log1p(x); }
float cw_log2_f32(float x) { return guard_logarithm(x, static_cast<float>(wide_log2(x))); }
double cw_log2_f64(double x) {
  return scaled_log(x, {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56});
}
float cw_log10_f32(float x) {
  return guard_logarithm(x, static_cast<float>(wide_log2(x) * 0.3010299956639812));
}
double cw_log10_f64(double x) {
  return scaled_log(x, {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57});
}
float cw_pow_f32(float x, float y) { return pow(x, y); }
double cw_pow_f64(double x, double y) { return pow(x, y); }

}  // extern "C"

}  // namespace crosswarp::math
