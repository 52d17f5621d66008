// curand_kernel.h: uniform, normal and log-normal numbers from either generator.
#pragma once

#include <crosswarp/random/generators.h>

namespace __cw {

// Uniform numbers lie in (0, 1].
__CW_COMMON float uniform(unsigned __bits) { return __bits * 0x1p-32f + 0x1p-33f; }
__CW_COMMON double uniform(unsigned __low, unsigned __high) {
  return (__low ^ 1ull * __high << 21) * 0x1p-53 + 0x1p-54;
}

// The transform of Box and Muller.
__CW_COMMON float2 normal_pair(unsigned __first, unsigned __second) {
  const float __radius = sqrtf(-2 * logf(uniform(__first))),
              __angle = float(2 * M_PI) * uniform(__second);
  return {__radius * __sinf(__angle), __radius * __cosf(__angle)};
}
template <class _Fp = double>
__CW_COMMON double2 normal_pair(uint4 __bits) {
  const _Fp __radius = sqrt(-2 * log(uniform(__bits.x, __bits.y))),
            __half_turns = 2 * uniform(__bits.z, __bits.w);
  return {__radius * sinpi(__half_turns), __radius * cospi(__half_turns)};
}

__CW_COMMON uint4 four_words(curandStateXORWOW* __state) {
  return {curand(__state), curand(__state), curand(__state), curand(__state)};
}
__CW_COMMON uint4 four_words(curandStatePhilox4_32_10* __state) { return curand4(__state); }

}  // namespace __cw

template <class _State>
__CW_COMMON float curand_uniform(_State* __state) {
  return __cw::uniform(curand(__state));
}
__CW_COMMON double curand_uniform_double(curandStateXORWOW* __state) {
  const unsigned __low = curand(__state);
  return __cw::uniform(__low, curand(__state));
}
/// As in cuRAND, this one has only 32 random bits.
__CW_COMMON double curand_uniform_double(curandStatePhilox4_32_10* __state) {
  return (curand(__state) + 1.0) * 0x1p-32;
}
__CW_COMMON float4 curand_uniform4(curandStatePhilox4_32_10* __state) {
  const auto [__x, __y, __z, __w] = curand4(__state);
  return {__cw::uniform(__x), __cw::uniform(__y), __cw::uniform(__z), __cw::uniform(__w)};
}
__CW_COMMON double2 curand_uniform2_double(curandStatePhilox4_32_10* __state) {
  const auto [__x, __y, __z, __w] = curand4(__state);
  return {__cw::uniform(__x, __y), __cw::uniform(__z, __w)};
}

template <class _State>
__CW_COMMON float2 curand_normal2(_State* __state) {
  const unsigned __first = curand(__state);
  return __cw::normal_pair(__first, curand(__state));
}
template <class _State>
__CW_COMMON double2 curand_normal2_double(_State* __state) {
  return __cw::normal_pair(__cw::four_words(__state));
}
__CW_COMMON float4 curand_normal4(curandStatePhilox4_32_10* __state) {
  const auto [__x, __y, __z, __w] = curand4(__state);
  const float2 __first = __cw::normal_pair(__x, __y), __second = __cw::normal_pair(__z, __w);
  return {__first.x, __first.y, __second.x, __second.y};
}

#define __CW_NORMAL(T, suffix, spare)                                                     \
  template <class _State>                                                                 \
  __CW_COMMON T curand_normal##suffix(_State* __state) {                                  \
    if (!(__state->__spare.__has_##T ^= 1)) return __state->spare;                        \
    const T##2 __pair = curand_normal2##suffix(__state);                                  \
    __state->spare = __pair.y;                                                            \
    return __pair.x;                                                                      \
  }                                                                                       \
  template <class _State>                                                                 \
  __CW_COMMON T curand_log_normal##suffix(_State* __state, T __mean, T __deviation) {     \
    return exp(__mean + __deviation * curand_normal##suffix(__state));                    \
  }                                                                                       \
  template <class _State>                                                                 \
  __CW_COMMON T##2 curand_log_normal2##suffix(_State* __state, T __mean, T __deviation) { \
    const T##2 __pair = curand_normal2##suffix(__state);                                  \
    return {exp(__mean + __deviation * __pair.x), exp(__mean + __deviation * __pair.y)};  \
  }
__CW_NORMAL(float, , __spare.__float)
__CW_NORMAL(double, _double, __spare_double)
#undef __CW_NORMAL
