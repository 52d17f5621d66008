// Exponentials, and the hyperbolic and error functions.
#include "compiler/targets/cpu/math/exponential.hpp"

namespace crosswarp::math {
namespace {

template <typename T>
T exp(T x) {
  return split_exp(at_least(at_most(x, highest_power<T>), lowest_power<T>))
      .any(x <= lowest_power<T>);
}

template <typename T>
T exp2(T x) {
  constexpr T lowest = pick<T>(-150, -1075);
  const T clamped = at_least(at_most(x, pick<T>(129, 1025)), lowest);
  const T rounded = clamped + rounder<T>;
  const T r = (clamped - (rounded - rounder<T>)) * pick<T>(0.693147182F, 0.6931471805599453);
  return Scaled<T>{1 + (r + exp_tail(r)), bits_of(rounded)}.any(x <= lowest);
}

template <typename T>
T exp10(T x) {
  const Wide<T> power = wide_product<T>(x, pick<T>(0x1.26bb1cp+1F, 0x1.26bb1bbb55516p+1));
  return wide_exp(power.high, x * pick<T>(-0x1.12aabap-25F, -0x1.f48ad494ea3e9p-53) + power.low);
}

/// (e^x - 1) / 2, for x from -40 to where that overflows.
template <typename T>
Wide<T> half_expm1(T x) {
  const Power<T> power = split_power(x);
  const Wide<T> r = wide_sum(power.remainder.high, power.remainder.low);
  T tail = 0;
  if constexpr (is_float<T>) {
    tail = r.high * r.high *
           polynomial(r.high, 0.5F, 0.16666667F, 0.04166649F, 0.008333207F, 0.0013932665F,
                      0.00019945118F);
  } else {
    tail = exp_tail(r.high);
  }
  const T scale = Scaled<T>{0.5, power.exponent}.normal();
  const Wide<T> leading = wide_sum<T>(scale - T{0.5}, scale * r.high);
  return wide_sum(leading.high, scale * (tail + r.low) + leading.low);
}

template <typename T>
T expm1(T x) {
  const T clamped = at_least(at_most(x, pick<T>(88.73F, 709.79)), T{-40});
  return with_sign_of(2 * half_expm1(clamped).high, x);
}

/// e^|x| / 2, which is finite for a while after e^|x| is not.
template <typename T>
T half_exp(T x) {
  Scaled<T> whole = split_exp(at_most(magnitude(x), highest_power<T> + 1));
  whole.exponent -= 1;
  return whole.any(false);
}

template <typename T>
T cosh(T x) {
  const T half = half_exp(x);
  return half + T{0.25} / half;
}

/// (sinh(x) / x - 1) / x^2, for z = x^2 up to 1.
float sinh_tail(float z) { return polynomial(z, 0.16666718F, 0.008330223F, 0.00020376634F); }
double sinh_tail(double z) {
  return polynomial(z, 0.16666666666666666, 0.008333333333333299, 0.00019841269841324198,
                    2.7557319191381816e-06, 2.5052117695907823e-08, 1.6057679623801635e-10,
                    7.746178593018927e-13);
}

template <typename T>
T sinh(T x) {
  const T a = magnitude(x);
  const T half = half_exp(x);
  const T small = a + a * (a * a * sinh_tail(a * a));
  const T large = half - T{0.25} / half;
  return with_sign_of(a < 1 ? small : large, x);
}

/// (1 + 2x) e^(x^2) erfc(x) - 1 is nearly flat, and is fitted up to where erfc vanishes.
float erfc_tail(float x) {
  return polynomial((x - 2) / (x + 2), 0.2769784F, -0.09276384F, -0.16603142F, 0.16405371F,
                    -0.054205265F, -0.008054441F, 0.008636153F, 0.0013083682F, -0.001235419F,
                    -0.00040132052F);
}

double erfc_tail(double x) {
  const auto [t, low] = wide_quotient(wide_sum(-4.0, x), wide_sum(4.0, x));
  return polynomial(
      t + low, 0.2329951186255525, -0.13962111684056286, 0.015379652102621044, 0.06809705425473413,
      -0.10103906603637078, 0.09373283499688939, -0.06633036581107991, 0.03716751556126544,
      -0.016197734064635455, 0.005031969763691945, -0.0007577733025639267, -0.00019925553051841188,
      0.0001506220789659536, -2.44031631075847e-05, -1.1224363285200089e-05, 5.718044281696128e-06,
      3.00711376501227e-07, -8.356168163392109e-07, 6.318333444231434e-08, 1.1588797560506471e-07,
      -7.783654548007547e-09, -1.3912715146074227e-08, -1.895142739581943e-09);
}

template <typename T>
T erfc(T x) {
  constexpr T vanishing = pick<T>(10.1F, 27.3);
  const T a = at_most(magnitude(x), vanishing);
  const Wide<T> square = wide_product(a, a);
  Scaled<T> bell = split_exp(-square.high, -square.low);
  bell.value = fused(bell.value, erfc_tail(a), bell.value) / (1 + 2 * a);
  const T right = bell.any(a >= vanishing);
  return x < 0 ? 2 - right : right;
}

}  // namespace

extern "C" {

float cw_exp_f32(float x) { return exp(x); }
double cw_exp_f64(double x) { return exp(x); }
float cw_exp2_f32(float x) { return exp2(x); }
double cw_exp2_f64(double x) { return exp2(x); }
float cw_exp10_f32(float x) { return exp10(x); }
double cw_exp10_f64(double x) { return exp10(x); }
float cw_expm1_f32(float x) { return expm1(x); }
double cw_expm1_f64(double x) { return expm1(x); }
float cw_cosh_f32(float x) { return cosh(x); }
double cw_cosh_f64(double x) { return cosh(x); }
float cw_sinh_f32(float x) { return sinh(x); }
double cw_sinh_f64(double x) { return sinh(x); }
float cw_erfc_f32(float x) { return erfc(x); }
double cw_erfc_f64(double x) { return erfc(x); }

float cw_tanh_f32(float x) {
  const float a = at_most(magnitude(x), 10);
  const float z = a * a;
  const float small = a + a * (z * polynomial(z, -0.333332837F, 0.133314863F, -0.0537431724F,
                                              0.0206497088F, -0.00571620278F));
  const float large = 1 - 2 / (split_exp(2 * a).normal() + 1);
  return with_sign_of(a >= 0.625F ? large : small, x);
}

double cw_tanh_f64(double x) {
  const double a = at_most(magnitude(x), 20);
  const Wide<double> above = half_expm1(2 * a);
  Wide<double> below = wide_sum(at_least(above.high, 1), at_most(above.high, 1));
  below.low += above.low;
  const double value = wide_quotient(above, below).rounded();
  return with_sign_of(a < 0x1p-30 ? a : value, x);
}

float cw_erf_f32(float x) {
  const float a = at_most(magnitude(x), 4);
  const float small = a + a * polynomial(a * a, 0.128379151F, -0.376125067F, 0.112819463F,
                                         -0.0267710611F, 0.0049993447F, -0.000602071697F);
  const float rest = polynomial(a, 0.12865217F, 0.635135889F, 0.106263168F, -0.0237853508F,
                                0.00365375844F, -0.000325649657F, 1.15218609e-05F);
  const float large = 1 - split_exp(-a - a * rest).normal();
  return with_sign_of(a >= 0.92F ? large : small, x);
}

double cw_erf_f64(double x) {
  const double a = at_most(magnitude(x), 6);
  const double small =
      a + a * polynomial(a * a, 0.12837916709551256, -0.37612638903183543, 0.11283791670945006,
                         -0.02686617064323777, 0.0052239776071164225, -0.0008548325975389692,
                         0.00012055294904839707, -1.492473690741966e-05, 1.6447424703317362e-06,
                         -1.62084838018717e-07, 1.3720064546777665e-08, -7.795898827002106e-10);
  return with_sign_of(a >= 1 ? 1 - erfc(a) : small, x);
}

}  // extern "C"

}  // namespace crosswarp::math
