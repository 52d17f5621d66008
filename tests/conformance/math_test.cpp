// The math library, against the host's in long double. `--success` prints each worst error.

#include <fmt/format.h>

#include <numbers>

#include "tests/conformance/kernels/math_rows.cuh"
#include "tests/conformance/rows.hpp"

namespace crosswarp::conformance {
namespace {

using Exact = long double;
// The rows name these without a namespace, where the functions of expressions would hide them.
using std::cos, std::exp, std::fdim, std::fma, std::fmax, std::fmin, std::fpclassify, std::log,
    std::log10, std::log2, std::nextafter, std::pow, std::sin, std::sqrt, std::tan;

constexpr Exact pi = std::numbers::pi_v<Exact>;
constexpr Exact infinity = std::numeric_limits<Exact>::infinity();

Exact sine_of_half_turns(Exact x) {
  const Exact turn = remainderl(x, 2);
  if (turn == rintl(turn)) return copysignl(0, x);
  return sinl(pi * (fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn));
}

Exact cosine_of_half_turns(Exact x) { return sinl(pi * (0.5 - fabsl(remainderl(x, 2)))); }

Exact low_quotient(Exact x, Exact y) {
  int quotient = 0;
  return std::isnan(remquol(x, y, &quotient)) ? 0 : quotient % 8;
}

// OpenCL C's own functions, with the special cases of its specification.

Exact low_seven_bits(Exact x, Exact y) {
  if (std::isnan(remainderl(x, y))) return 0;
  const Exact reduced = fmodl(fabsl(x), 128 * fabsl(y));
  const int bits = int(rintl((reduced - remainderl(reduced, y)) / fabsl(y))) % 128;
  return std::signbit(x) == std::signbit(y) ? bits : -bits;
}

template <typename T>
Exact fraction(Exact x) {
  if (std::isnan(x)) return x;
  if (x == 0 || std::isinf(x)) return copysignl(0, x);
  return std::min(T(x - floorl(x)), nextafter(T(1), T(0)));
}

Exact sign_of_gamma(Exact x) {
  if (std::isnan(x) || (x <= 0 && x == floorl(x))) return 0;
  return x > 0 || fmodl(floorl(x), 2) == 0 ? 1 : -1;
}

Exact root(Exact x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  return copysignl(powl(fabsl(x), Exact(1) / n), n % 2 != 0 ? x : 1);
}

Exact length_of_two(Exact x, Exact y) { return sqrtl(x * x + y * y); }

Exact first_of_unit(Exact x, Exact y) {
  if (std::isinf(x) || std::isinf(y)) {
    x = std::isinf(x) ? copysignl(1, x) : 0 * x;
    y = std::isinf(y) ? copysignl(1, y) : 0 * y;
  }
  return x == 0 && y == 0 ? x : x / length_of_two(x, y);
}

Exact scaled_erfc(Exact x) {
  if (x < -100) return infinity;
  if (x < 100) return expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x);
  Exact fraction = x;
  for (int k = 20; k > 0; --k) fraction = x + k / (2 * fraction);
  return std::numbers::inv_sqrtpi_v<Exact> / fraction;
}

/// The positive number at which `is_past` starts to hold, found by halving its logarithm's range.
Exact threshold(const std::function<bool(Exact)>& is_past) {
  Exact low = 0x1p-1100L;
  Exact high = 30;
  for (int step = 0; step < 76; ++step) {
    const Exact middle = sqrtl(low * high);
    (is_past(middle) ? high : low) = middle;
  }
  return high;
}

Exact inverse_erfc(Exact q) {
  if (!(q >= 0 && q <= 2)) return NAN;
  if (q > 1) return -inverse_erfc(2 - q);
  if (q == 0 || q == 1) return q == 0 ? infinity : 0;
  return threshold([=](Exact x) { return q < 0.5 ? erfcl(x) < q : erfl(x) > 1 - q; });
}

Exact inverse_erf(Exact p) {
  if (p == 0) return p;
  if (!(fabsl(p) < 0.5)) return copysignl(inverse_erfc(1 - fabsl(p)), p) * (fabsl(p) > 1 ? NAN : 1);
  return copysignl(threshold([=](Exact x) { return erfl(x) > fabsl(p); }), p);
}

struct Function {
  const char* name;
  Exact (*reference)(Exact x, Exact y);
  int allowed_ulp;
  double low;
  double high;
};

#define FUNCTION(value, reference, float_ulp, double_ulp, low, high) \
  {#value,                                                           \
   [](Exact x, [[maybe_unused]] Exact y) -> Exact {                  \
     [[maybe_unused]] int whole = 0;                                 \
     [[maybe_unused]] Exact part = 0;                                \
     return reference;                                               \
   },                                                                \
   sizeof(T) == 4 ? (float_ulp) : (double_ulp), low, high},

template <typename T>
const std::vector<Function> common_functions = {COMMON_MATH(FUNCTION)};
template <typename T>
const std::vector<Function> cuda_functions = {CUDA_MATH(FUNCTION)};
template <typename T>
const std::vector<Function> opencl_functions = {COMMON_MATH(FUNCTION) OPENCL_MATH(FUNCTION)};

/// As CUDA counts: the steps from the correctly rounded result. A zero's sign must be right.
template <typename T>
double ulp_error(T got, T wanted) {
  if (std::isnan(got) || std::isnan(wanted))
    return std::isnan(got) == std::isnan(wanted) ? 0 : HUGE_VAL;
  if (std::signbit(got) != std::signbit(wanted)) return HUGE_VAL;
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  return double(std::abs(std::bit_cast<Bits>(got) - std::bit_cast<Bits>(wanted)));
}

template <typename T>
void check_functions(Rig& rig, const Kernel& kernel, const std::vector<Function>& functions) {
  const std::size_t length = sized(4096, 256);
  const std::vector<T> edges = edge_numbers<T>();
  std::vector<T> xs;
  std::vector<T> ys;
  std::uint64_t state = 1;
  for (const Function& function : functions) {
    for (const T x : edges) {
      for (const T y : edges) xs.push_back(x), ys.push_back(y);
    }
    while (xs.size() % length != 0) {
      for (std::vector<T>* column : {&xs, &ys}) {
        const T in_range = random_values<T>(1, function.low, function.high, next_random(state))[0];
        column->push_back(column->size() % 2 ? in_range : random_number<T>(state));
      }
    }
  }
  const auto results = rig.output<T>(xs.size());
  rig.launch(kernel, {length / 64, 64}, rig.upload(xs), rig.upload(ys), results);

  const std::vector<T> got = rig.queue.download(results);
  for (std::size_t row = 0; row < functions.size(); ++row) {
    const Function& function = functions[row];
    double worst = -1;
    std::string where;
    for (std::size_t i = row * length; i < (row + 1) * length; ++i) {
      const T wanted = T(function.reference(xs[i], ys[i]));
      if (ulp_error(got[i], wanted) <= worst) continue;
      worst = ulp_error(got[i], wanted);
      where = fmt::format("{} of {} bits is off by {} ulp at ({}, {}): {} for {}", function.name,
                          8 * sizeof(T), worst, xs[i], ys[i], got[i], wanted);
    }
    CHECK_MESSAGE(worst <= function.allowed_ulp, where);
  }
}

DEVICE_TEST("float math is within CUDA's documented error") {
  if (!rig.has(rig.device.capabilities().float_denormals, "float denormals")) return;
  check_functions<float>(rig, rig.kernel("math.cu", "common_math<float>"), common_functions<float>);
  check_functions<float>(rig, rig.kernel("math.cu", "cuda_math<float>"), cuda_functions<float>);
}

DEVICE_TEST("double math is within CUDA's documented error") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_functions<double>(rig, rig.kernel("math.cu", "common_math<double>"),
                          common_functions<double>);
  check_functions<double>(rig, rig.kernel("math.cu", "cuda_math<double>"), cuda_functions<double>);
}

DEVICE_TEST("OpenCL C's math is as accurate") {
  if (!rig.has(!rig.device.id().starts_with("opencl"), "Crosswarp's own OpenCL C library")) return;
  if (!rig.has(rig.device.capabilities().float_denormals, "float denormals")) return;
  check_functions<float>(rig, rig.kernel("math.cl", "math_float"), opencl_functions<float>);
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_functions<double>(rig, rig.kernel("math.cl", "math_double"), opencl_functions<double>);
}

struct Approximation {
  const char* name;
  double (*reference)(double x);
  Tolerance tolerance;
  double low;
  double high;
};

#define APPROXIMATION(value, reference, relative, absolute, low, high) \
  {#value, [](double x) { return double(reference); }, {relative, absolute}, low, high},

template <typename T>
void check_approximations(Rig& rig, const Kernel& kernel, const std::vector<Approximation>& forms) {
  constexpr std::size_t length = 256;
  std::vector<T> xs;
  for (const Approximation& form : forms) {
    for (const T x : random_values<T>(length, form.low, form.high)) xs.push_back(x);
  }
  const auto operands = rig.upload(xs);
  const auto results = rig.output<T>(xs.size());
  rig.launch(kernel, {length / 64, 64}, operands, operands, results);

  Rows rows(rig, results, length);
  std::size_t place = 0;
  for (const Approximation& form : forms) {
    rows.expect(form.name, [&](int) { return T(form.reference(xs[place++])); }, form.tolerance);
  }
}

DEVICE_TEST("the fast forms are close over their ranges, with fast_math too") {
  check_approximations<float>(rig, rig.program("math.cu", {.fast_math = true}).kernel("fast_math"),
                              {FAST_MATH(APPROXIMATION)});
}

DEVICE_TEST("the Bessel functions are close over their ranges") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_approximations<double>(rig, rig.kernel("math.cu", "bessel<double>"),
                               {BESSEL_MATH(APPROXIMATION)});
}

}  // namespace
}  // namespace crosswarp::conformance
