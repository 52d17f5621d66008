// Roots and remainders.
#include "compiler/targets/cpu/math/numbers.hpp"

namespace crosswarp::math {
namespace {

template <typename T>
T cbrt(T x) {
  const T size = magnitude(x);
  const T factor = size < 1 ? 0x1p20 : 0x1p-2;
  const T a = size * (factor * factor * factor);
  // The top 32 bits grow with the logarithm, and a third of them guesses 1 / cbrt(a) within 4%.
  constexpr int shift = 8 * sizeof(T) - 32;
  const auto top = static_cast<float>(static_cast<int32_t>(bits_of(a) >> shift));
  constexpr float bias = is_float<T> ? 0x54a2fap8F : 0x553ef1p8F;
  T r = bit_cast<T>(static_cast<Bits<T>>(static_cast<int32_t>(bias - top * (1.0F / 3))) << shift);
  for (int round = 0; round < (is_float<T> ? 1 : 2); ++round) {
    const T miss = 1 - a * r * (r * r);
    r += r * miss * polynomial<T>(miss, T{1} / 3, T{2} / 9, T{14} / 81);
  }
  T root = a * r * r;
  root -= fused(root * root, root, -a) * (r * r * (T{1} / 3));
  root *= size < 1 ? T{0x1p-20} : T{0x1p2};
  return size > 0 && size < infinity<T> ? with_sign_of(root, x) : x;
}

template <typename T>
T hypot(T x, T y) {
  const T size = magnitude(x) + magnitude(y);
  constexpr T large = pick<T>(0x1p40F, 0x1p400);
  constexpr T step = pick<T>(0x1p90F, 0x1p700);
  const T scale = size > large ? 1 / step : size < 1 / large ? step : 1;
  const T back = size > large ? step : size < 1 / large ? 1 / step : 1;
  const T a = x * scale;
  const T b = y * scale;
  const T length = square_root(a * a + b * b) * back;
  return magnitude(x) == infinity<T> || magnitude(y) == infinity<T> ? infinity<T> : length;
}

/// Each round takes off as many multiples as a quotient can count, and is exact.
template <typename T>
T fmod(T x, T y) {
  constexpr T most = pick<T>(0x1p22F, 0x1p51);
  const T divisor = magnitude(y);
  T rest = divisor > 0 && magnitude(x) < infinity<T> ? magnitude(x) : not_a_number<T>;
  while (rest >= divisor) {
    T multiple = divisor;
    while (multiple * most < rest) multiple *= most;
    rest = fused(-__builtin_elementwise_trunc(rest / multiple), multiple, rest);
    if (rest < 0) rest += multiple;
  }
  return with_sign_of(rest, x);
}

}  // namespace

extern "C" {

float cw_cbrt_f32(float x) { return cbrt(x); }
double cw_cbrt_f64(double x) { return cbrt(x); }
float cw_hypot_f32(float x, float y) { return hypot(x, y); }
double cw_hypot_f64(double x, double y) { return hypot(x, y); }
float cw_fmod_f32(float x, float y) { return fmod(x, y); }
double cw_fmod_f64(double x, double y) { return fmod(x, y); }

}  // extern "C"

}  // namespace crosswarp::math
