// The layout of matrix fragments for NVIDIA's tensor cores, through mma.sync, which takes only
// registers and so works in NVIDIA's OpenCL too.
//
// Everything is made of strips of 8 lines. Four neighbouring lanes share a line: of the result they
// hold two columns each, and of an operand they hold its words in turn.
#pragma once

namespace __cw::mma {

template <int _Rows, int _Columns>
__CW_DEVICE Place sum_place(int __index) {
  const unsigned __lane = __cw_lane_index(), __square = __index / 2;
  return {__square % (_Rows / 8) * 8 + __lane / 4,
          __square / (_Rows / 8) * 8 + __lane % 4 * 2 + __index % 2};
}

#define __CW_MMA(shape, types, operands) \
  "mma.sync.aligned." shape ".row.col." types " " operands ";"
#define __CW_FOUR_SUMS(reg) \
  "+" reg(__upper[0]), "+" reg(__upper[1]), "+" reg(__lower[0]), "+" reg(__lower[1])
#define __CW_TWO_WORDS(shape, types, reg)                                                     \
  asm volatile(__CW_MMA(shape, types, "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3}") \
               : __CW_FOUR_SUMS(reg)                                                          \
               : "r"(__a[0]), "r"(__below[0]), "r"(__a[1]), "r"(__below[1]), "r"(__b[0]),     \
                 "r"(__b[1]))
#define __CW_ONE_WORD(shape, types, reg, operand, word)                              \
  asm volatile(__CW_MMA(shape, types, "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3}") \
               : __CW_FOUR_SUMS(reg)                                                 \
               : operand(__a[word]), operand(__below[word]), operand(__b[word]))
#define __CW_ONE_STRIP(shape, types, reg, sums, a)                    \
  asm volatile(__CW_MMA(shape, types, "{%0,%1}, {%2}, {%3}, {%0,%1}") \
               : "+" reg(sums[0]), "+" reg(sums[1])                   \
               : reg(a[0]), reg(__b[0]))

#if __CW_SM >= 80
#define __CW_BYTES(types) __CW_ONE_WORD("m16n8k16", types, "r", "r", 0)
#else
#define __CW_BYTES(types)                              \
  __CW_ONE_STRIP("m8n8k16", types, "r", __upper, __a); \
  __CW_ONE_STRIP("m8n8k16", types, "r", __lower, __below)
#endif

/// Adds two strips of A, `__a` and `__below`, times one of B, to two squares of the result.
template <class _Element, class _Word>
__CW_DEVICE void multiply_strips(Sum<_Element>* __upper, Sum<_Element>* __lower, const _Word* __a,
                                 const _Word* __below, const _Word* __b) {
  if constexpr (__is_same(_Element, signed char)) {
    __CW_BYTES("s32.s8.s8.s32");
  } else if constexpr (__is_same(_Element, unsigned char)) {
    __CW_BYTES("s32.u8.u8.s32");
  } else if constexpr (__is_same(_Element, __half) && __CW_SM >= 80) {
    __CW_TWO_WORDS("m16n8k16", "f32.f16.f16.f32", "f");
  } else if constexpr (__is_same(_Element, __half)) {
    __CW_ONE_WORD("m16n8k8", "f32.f16.f16.f32", "f", "r", 0);
    __CW_ONE_WORD("m16n8k8", "f32.f16.f16.f32", "f", "r", 1);
  } else if constexpr (__CW_SM < 80) {
    __cw_unsupported("wmma of bf16, tf32 or double before sm_80");
  } else if constexpr (__is_same(_Element, __nv_bfloat16)) {
    __CW_TWO_WORDS("m16n8k16", "f32.bf16.bf16.f32", "f");
  } else if constexpr (__is_same(_Element, float)) {
    __CW_TWO_WORDS("m16n8k8", "f32.tf32.tf32.f32", "f");
  } else {
    __CW_ONE_STRIP("m8n8k4", "f64.f64.f64.f64", "d", __upper, __a);
  }
}

template <int _Rows, int _Columns, int _Depth, class _Element>
struct Tile {
  static constexpr int per_word = sizeof(_Element) < 4 ? 4 / sizeof(_Element) : 1;
  static constexpr int per_strip = _Depth / 4, words = per_strip / per_word;

  template <bool _IsA>
  static constexpr int operand_size = (_IsA ? _Rows : _Columns) / 8 * per_strip;

  template <bool _IsA>
  __CW_DEVICE Place operand_place(unsigned __index) {
    const unsigned __lane = __cw_lane_index(), __word = __index % per_strip / per_word;
    return {__index / per_strip * 8 + __lane / 4,
            (__word * 4 + __lane % 4) * per_word + __index % per_word};
  }

  __CW_DEVICE void multiply(Sum<_Element>* __sums, const _Element* __a, const _Element* __b) {
    using _Word = decltype(__builtin_choose_expr(sizeof(_Element) == 8, 0.0, 0u));
    // A tile of 8 rows is padded with a strip of zeros.
    constexpr int __strips = _Rows / 8;
    _Word __rows[(__strips + 1) * words] = {}, __columns[_Columns / 8 * words];
    __builtin_memcpy(__rows, __a, operand_size<true> * sizeof(_Element));
    __builtin_memcpy(__columns, __b, sizeof(__columns));
#pragma unroll
    for (int __j = 0; __j < _Columns / 8; ++__j) {
#pragma unroll
      for (int __i = 0; __i < __strips; __i += 2) {
        Sum<_Element> __padding[2] = {}, *__upper = __sums + 2 * (__j * __strips + __i);
        multiply_strips<_Element>(__upper, __strips > 1 ? __upper + 2 : __padding,
                                  __rows + __i * words, __rows + (__i + 1) * words,
                                  __columns + __j * words);
      }
    }
  }
};

}  // namespace __cw::mma
