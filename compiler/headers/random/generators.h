// cuRAND's two common generators, Marsaglia's XORWOW and Philox 4x32-10. For the same seed,
// subsequence and offset they give cuRAND's numbers, and their states have its sizes.
#pragma once

namespace __cw {

/// A polynomial over GF(2) of degree below 160, or the shift register that it acts on.
struct Bits160 {
  unsigned __words[5];

  __CW_MEMBER void __add_if(bool __condition, const Bits160& __other) {
#pragma unroll
    for (int __i = 0; __i < 5; ++__i) __words[__i] ^= __condition ? __other.__words[__i] : 0;
  }
};

__CW_COMMON Bits160 xorshift(Bits160 __register) {
  const auto [__a, __b, __c, __d, __e] = __register.__words;
  const unsigned __mixed = __a ^ __a >> 2;
  return {__b, __c, __d, __e, __e ^ __e << 4 ^ __mixed ^ __mixed << 1};
}

/// Multiplies by x, modulo the characteristic polynomial of `xorshift`.
__CW_COMMON Bits160 times_x(Bits160 __polynomial) {
  const auto [__a, __b, __c, __d, __e] = __polynomial.__words;
  Bits160 __result = {__a << 1, __b << 1 | __a >> 31, __c << 1 | __b >> 31, __d << 1 | __c >> 31,
                      __e << 1 | __d >> 31};
  __result.__add_if(__e >> 31, {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e});
  return __result;
}

/// Applies a polynomial of the linear map `__step` to `__start`.
template <class _Step>
__CW_COMMON Bits160 apply_polynomial(Bits160 __polynomial, _Step __step, Bits160 __start) {
  Bits160 __sum = {};
#pragma unroll 1
  for (int __word = 0; __word < 5; ++__word) {
    const auto [__bits, __b, __c, __d, __e] = __polynomial.__words;
    __polynomial = {__b, __c, __d, __e};
#pragma unroll 1
    for (int __bit = 0; __bit < 32; ++__bit, __start = __step(__start))
      __sum.__add_if(__bits >> __bit & 1, __start);
  }
  return __sum;
}

/// Makes `__count` jumps, each of the n steps for which `__jump` is x to the n.
__CW_COMMON Bits160 jump(Bits160 __register, Bits160 __jump, unsigned long long __count) {
#pragma unroll 1
  for (; __count != 0; __count /= 2) {
    if (__count % 2)
      __register = apply_polynomial(__jump, [](Bits160 __x) { return xorshift(__x); }, __register);
    __jump = apply_polynomial(__jump, [](Bits160 __x) { return times_x(__x); }, __jump);
  }
  return __register;
}

/// Normal numbers come in pairs, of which the second waits here.
struct SpareNormals {
  int __has_float, __has_double;
  float __float;
};

__CW_COMMON uint4 philox(uint4 __counter, uint2 __key) {
#pragma unroll
  for (int __round = 0; __round < 10; ++__round) {
    const unsigned long long __first = 0xd2511f53ull * __counter.x,
                             __second = 0xcd9e8d57ull * __counter.z;
    __counter = {unsigned(__second >> 32) ^ __counter.y ^ __key.x, unsigned(__second),
                 unsigned(__first >> 32) ^ __counter.w ^ __key.y, unsigned(__first)};
    __key = {__key.x + 0x9e3779b9, __key.y + 0xbb67ae85};
  }
  return __counter;
}

}  // namespace __cw

typedef struct curandStateXORWOW {
  unsigned __weyl;
  __cw::Bits160 __register;
  __cw::SpareNormals __spare;
  double __spare_double;
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStatePhilox4_32_10 {
  unsigned long long __block, __sequence;
  uint4 __output;
  uint2 __key;
  unsigned __taken;
  __cw::SpareNormals __spare;
  double __spare_double;
} curandStatePhilox4_32_10_t;

__CW_COMMON unsigned curand(curandStateXORWOW* __state) {
  __state->__register = __cw::xorshift(__state->__register);
  return __state->__register.__words[4] + (__state->__weyl += 362437);
}
__CW_COMMON void skipahead(unsigned long long __count, curandStateXORWOW* __state) {
  __state->__register = __cw::jump(__state->__register, {2}, __count);
  __state->__weyl += 362437 * __count;
}
/// A subsequence is 2^67 numbers long.
__CW_COMMON void skipahead_sequence(unsigned long long __count, curandStateXORWOW* __state) {
  __state->__register = __cw::jump(
      __state->__register, {0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}, __count);
}
__CW_COMMON void curand_init(unsigned long long __seed, unsigned long long __sequence,
                             unsigned long long __offset, curandStateXORWOW* __state) {
  const unsigned __low = 1099087573u * unsigned(__seed ^ 0xaad26b49),
                 __high = 2591861531u * unsigned(__seed >> 32 ^ 0xf7dcefdd);
  *__state = {6615241 + __low + __high,
              {123456789 + __low, 362436069 ^ __low, 521288629 + __high, 88675123 ^ __high,
               5783321 + __low}};
  skipahead_sequence(__sequence, __state);
  skipahead(__offset, __state);
}

__CW_COMMON void skipahead(unsigned long long __count, curandStatePhilox4_32_10* __state) {
  const unsigned __within = __state->__taken + __count % 4;
  const unsigned long long __blocks = __count / 4 + __within / 4,
                           __block = __state->__block += __blocks;
  const unsigned long long __sequence = __state->__sequence += __block < __blocks;
  __state->__taken = __within % 4;
  __state->__output = __cw::philox({unsigned(__block), unsigned(__block >> 32),
                                    unsigned(__sequence), unsigned(__sequence >> 32)},
                                   __state->__key);
}
/// A subsequence is 2^66 numbers long.
__CW_COMMON void skipahead_sequence(unsigned long long __count, curandStatePhilox4_32_10* __state) {
  __state->__sequence += __count;
  skipahead(0, __state);
}
__CW_COMMON void curand_init(unsigned long long __seed, unsigned long long __sequence,
                             unsigned long long __offset, curandStatePhilox4_32_10* __state) {
  *__state = {0, __sequence, {}, {unsigned(__seed), unsigned(__seed >> 32)}};
  skipahead(__offset, __state);
}
__CW_COMMON unsigned curand(curandStatePhilox4_32_10* __state) {
  const auto [__x, __y, __z, __w] = __state->__output;
  const unsigned __place = __state->__taken++;
  if (__place == 3) skipahead(0, __state);
  return __place == 0 ? __x : __place == 1 ? __y : __place == 2 ? __z : __w;
}
__CW_COMMON uint4 curand4(curandStatePhilox4_32_10* __state) {
  const uint4 __old = __state->__output;
  skipahead(4, __state);
  const uint4 __new = __state->__output;
  switch (__state->__taken) {
    case 0: return __old;
    case 1: return {__old.y, __old.z, __old.w, __new.x};
    case 2: return {__old.z, __old.w, __new.x, __new.y};
    default: return {__old.w, __new.x, __new.y, __new.z};
  }
}
