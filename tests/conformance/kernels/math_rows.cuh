// The math library. A row is an expression of x and y; the same in long double for the host; the
// error in ulp that CUDA documents for float and for double; and a range where it is of interest.
#pragma once

// clang-format off
#define COMMON_MATH(ROW) \
  ROW(acos(x), acosl(x), 2, 2, -1, 1) \
  ROW(acosh(x), acoshl(x), 4, 3, 1, 20) \
  ROW(asin(x), asinl(x), 2, 2, -1, 1) \
  ROW(asinh(x), asinhl(x), 3, 3, -20, 20) \
  ROW(atan(x), atanl(x), 2, 2, -20, 20) \
  ROW(atan2(x, y), atan2l(x, y), 3, 2, -20, 20) \
  ROW(atanh(x), atanhl(x), 3, 2, -1, 1) \
  ROW(cbrt(x), cbrtl(x), 1, 1, -100, 100) \
  ROW(cos(x), cosl(x), 2, 2, -100, 100) \
  ROW(cosh(x), coshl(x), 2, 1, -90, 90) \
  ROW(cospi(x), cosine_of_half_turns(x), 1, 2, -4, 4) \
  ROW(erf(x), erfl(x), 2, 2, -4, 4) \
  ROW(erfc(x), erfcl(x), 4, 5, -4, 28) \
  ROW(exp(x), expl(x), 2, 1, -105, 90) \
  ROW(exp10(x), exp10l(x), 2, 1, -46, 39) \
  ROW(exp2(x), exp2l(x), 2, 1, -151, 129) \
  ROW(expm1(x), expm1l(x), 1, 1, -3, 3) \
  ROW(fmod(x, y), fmodl(x, y), 0, 0, -100, 100) \
  ROW(hypot(x, y), hypotl(x, y), 3, 2, -100, 100) \
  ROW(lgamma(fabs(x)), lgammal(fabsl(x)), 6, 4, 0, 40) \
  ROW(lgamma(fmax(-fabs(x), T(-2))), lgammal(fmaxl(-fabsl(x), -2)), 6, 4, 0, 2) \
  ROW(log(x), logl(x), 1, 1, 0, 4) \
  ROW(log10(x), log10l(x), 2, 1, 0, 4) \
  ROW(log1p(x), log1pl(x), 1, 1, -1, 4) \
  ROW(log2(x), log2l(x), 1, 1, 0, 4) \
  ROW(pow(x, y), powl(x, y), 4, 2, 0, 25) \
  ROW(pow(x, T(3)), powl(x, 3), 4, 2, -9, 9) \
  ROW(pow(1 + x / 1024, y * 1024), powl(T(1 + T(x) / 1024), T(T(y) * 1024)), 4, 2, -26, 26) \
  ROW(remainder(x, y), remainderl(x, y), 0, 0, -100, 100) \
  ROW(rsqrt(x), 1 / sqrtl(x), 2, 1, 0, 100) \
  ROW(sin(x), sinl(x), 2, 2, -100, 100) \
  ROW(sinh(x), sinhl(x), 3, 2, -90, 90) \
  ROW(sinpi(x), sine_of_half_turns(x), 1, 2, -4, 4) \
  ROW(tan(x), tanl(x), 4, 2, -100, 100) \
  ROW(tanh(x), tanhl(x), 2, 1, -10, 10) \
  ROW(tgamma(x), tgammal(x), 5, 10, -40, 40) \
  ROW(ceil(x), ceill(x), 0, 0, -4, 4) \
  ROW(copysign(x, y), copysignl(x, y), 0, 0, -4, 4) \
  ROW(fdim(x, y), fdim(T(x), T(y)), 0, 0, -4, 4) \
  ROW(floor(x), floorl(x), 0, 0, -4, 4) \
  ROW(fma(x, y, x), fma(T(x), T(y), T(x)), 0, 0, -4, 4) \
  ROW(fmax(x, y) + 0, fmaxl(x, y) + 0, 0, 0, -4, 4) \
  ROW(fmin(x, y) + 0, fminl(x, y) + 0, 0, 0, -4, 4) \
  ROW(ldexp(x, int(fmin(fabs(y), T(5000)))), ldexpl(x, int(fminl(fabsl(y), 5000))), 0, 0, -300, 300) \
  ROW(ldexp(x, -int(fmin(fabs(y), T(5000)))), ldexpl(x, -int(fminl(fabsl(y), 5000))), 0, 0, -160, 160) \
  ROW(logb(x), logbl(x), 0, 0, -4, 4) \
  ROW(nextafter(x, y), nextafter(T(x), T(y)), 0, 0, -4, 4) \
  ROW(rint(x), rintl(x), 0, 0, -4, 4) \
  ROW(round(x), roundl(x), 0, 0, -4, 4) \
  ROW(sqrt(x), sqrt(T(x)), 0, 0, 0, 100) \
  ROW(trunc(x), truncl(x), 0, 0, -4, 4) \
  ROW(frexp(x, &whole), frexpl(x, &whole), 0, 0, -4, 4) \
  ROW((frexp(x, &whole), whole), (frexpl(x, &whole), whole), 0, 0, -4, 4) \
  ROW(modf(x, &part), modfl(x, &part), 0, 0, -4, 4)

#define CUDA_MATH(ROW) \
  ROW((remquo(x, y, &whole), whole % 8), low_quotient(x, y), 0, 0, -100, 100) \
  ROW(pow(x, 7), powl(x, 7), 4, 2, -9, 9) \
  ROW(pow(x, -2), powl(x, -2), 4, 2, -9, 9) \
  ROW(fpclassify(x), fpclassify(T(x)), 0, 0, -4, 4) \
  ROW(erfcx(x), scaled_erfc(x), 4, 4, -9, 30) \
  ROW(erfinv(x), inverse_erf(x), 2, 5, -1, 1) \
  ROW(erfcinv(x), inverse_erfc(x), 4, 6, 0, 2) \
  ROW(normcdf(x), erfcl(-x / sqrtl(2)) / 2, 5, 5, -14, 6) \
  ROW(normcdfinv(x), 0 - sqrtl(2) * inverse_erfc(2 * x), 5, 8, 0, 1) \
  ROW(rcbrt(x), 1 / cbrtl(x), 1, 1, -100, 100) \
  ROW(rhypot(x, y), 1 / hypotl(x, y), 2, 1, -100, 100) \
  ROW(length_of(x, y, x), hypotl(hypotl(x, y), x), 3, 2, -100, 100)

// Where CUDA has no such function, the error is what OpenCL allows. VECTOR makes a vector of two.
#define OPENCL_MATH(ROW) \
  ROW(sincos(x, &part), sinl(x), 2, 2, -100, 100) \
  ROW((sincos(x, &part), part), cosl(x), 2, 2, -100, 100) \
  ROW(powr(x, y), x < 0 || std::isnan(y * logl(x)) ? NAN : powl(fabsl(x), y), 4, 2, 0, 25) \
  ROW(pown(x, int(fmin(fabs(y), T(2e9)))), powl(x, int(fminl(fabsl(y), 2e9))), 4, 2, -25, 25) \
  ROW(pown(1 + x / 0x1p23f, -123456789), powl(T(1 + T(x) / 0x1p23f), -123456789), 8, 2, -5, 5) \
  ROW(acospi(x), acosl(x) / pi, 5, 5, -1, 1) \
  ROW(asinpi(x), asinl(x) / pi, 5, 5, -1, 1) \
  ROW(atanpi(x), atanl(x) / pi, 5, 5, -20, 20) \
  ROW(atan2pi(x, y), atan2l(x, y) / pi, 6, 6, -20, 20) \
  ROW(tanpi(x), sine_of_half_turns(x) / (cosine_of_half_turns(x) + 0), 6, 6, -4, 4) \
  ROW(fract(x, &part), fraction<T>(x), 0, 0, -4, 4) \
  ROW((fract(x, &part), part), floorl(x), 0, 0, -4, 4) \
  ROW(lgamma_r(fabs(x), &whole), lgammal(fabsl(x)), 6, 4, 0, 40) \
  ROW(lgamma_r(fmax(-fabs(x), T(-2)), &whole), lgammal(fmaxl(-fabsl(x), -2)), 6, 4, 0, 2) \
  ROW((lgamma_r(x, &whole), whole), sign_of_gamma(x), 0, 0, -9, 9) \
  ROW(remquo(x, y, &whole), remainderl(x, y), 0, 0, -100, 100) \
  ROW((remquo(x, y, &whole), whole % 128), low_seven_bits(x, y), 0, 0, -100, 100) \
  ROW(maxmag(x, y) + 0, fmaxmagl(x, y) + 0, 0, 0, -4, 4) \
  ROW(minmag(x, y) + 0, fminmagl(x, y) + 0, 0, 0, -4, 4) \
  ROW(rootn(x, int(fmin(fabs(y), T(9))) - 4), root(x, int(fminl(fabsl(y), 9)) - 4), 16, 16, -9, 9) \
  ROW(length(VECTOR(x, y)), length_of_two(x, y), 3, 6, -100, 100) \
  ROW(distance(VECTOR(x, 0), VECTOR(0, y)), length_of_two(x, y), 6, 6, -100, 100) \
  ROW(normalize(x), first_of_unit(x, 0), 0, 0, -100, 100) \
  ROW(normalize(VECTOR(x, y)).s0, first_of_unit(x, y), 4, 6, -100, 100)

// A row is an expression; the same for the host; a relative and an absolute error; and a range.
#define FAST_MATH(ROW) \
  ROW(__expf(x), exp(x), 2e-6, 0, -10, 10) \
  ROW(__exp10f(x), pow(10, x), 2e-6, 0, -4, 4) \
  ROW(__logf(x), log(x), 4e-7, 4e-7, 0.01, 100) \
  ROW(__log2f(x), log2(x), 3e-7, 3e-7, 0.01, 100) \
  ROW(__log10f(x), log10(x), 4e-7, 1e-7, 0.01, 100) \
  ROW(__sinf(x), sin(x), 0, 4e-7, -3.14, 3.14) \
  ROW(__cosf(x), cos(x), 0, 5e-7, -3.14, 3.14) \
  ROW(__tanf(x), tan(x), 2e-6, 1e-6, -1, 1) \
  ROW(__powf(x, 1.5f), pow(x, 1.5), 2e-6, 0, 0.1, 10) \
  ROW(__fdividef(3, x), 3 / x, 3e-7, 0, 0.1, 10) \
  ROW(__saturatef(x), fmin(fmax(x, 0), 1), 0, 0, -1, 2) \
  ROW(expf(x), exp(x), 2e-6, 0, -10, 10) \
  ROW(rsqrtf(x), 1 / sqrt(x), 3e-7, 0, 0.1, 10)

// The same for doubles. Near their roots, only an absolute error makes sense for these.
#define BESSEL_MATH(ROW) \
  ROW(j0(x), j0l(x), 0, 5e-12, -60, 60) \
  ROW(y1(x), y1l(x), 2e-15, 5e-12, 0, 60) \
  ROW(jn(7, x), jnl(7, x), 0, 5e-12, -30, 30) \
  ROW(yn(3, x), ynl(3, x), 4e-15, 5e-12, 0, 30) \
  ROW(cyl_bessel_i1(x), copysignl(std::cyl_bessel_il(1, fabsl(x)), x), 2e-15, 0, -60, 60) \
  ROW(cyl_bessel_i0f(x), std::cyl_bessel_il(0, float(x)), 8e-7, 0, 0, 60)
// clang-format on
