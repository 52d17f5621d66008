// The layout of tiles for NVIDIA's mma.sync: each warp loads strips of 8 lines into registers, and
// multiplies them into its own patch of the sums. A step along k is 32 bytes, whatever the type.
#pragma once

#include <crosswarp/tiles/swizzled.h>

namespace __cw::tiles {

template <class _Shape>
constexpr bool suits_warps = __CW_SM >= 80 || __is_same(typename _Shape::Element, __half) ||
                             __is_integral(typename _Shape::Element);

template <bool _Transposes>
__CW_DEVICE uint4 load_squares(unsigned __address) {
  uint4 __words;
#define __CW_LOAD(form)                                                                \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(__words.x), "=r"(__words.y), "=r"(__words.z), "=r"(__words.w)    \
               : "r"(__address)                                                        \
               : "memory")
  if constexpr (_Transposes) {
    __CW_LOAD(".trans");
  } else {
    __CW_LOAD("");
  }
#undef __CW_LOAD
  return __words;
}

/// A lane's part of two strips of an operand, one step deep.
template <class _Element, class _Operand, bool _IsA>
struct StripPair {
  using Word = decltype(__builtin_choose_expr(sizeof(_Element) == 8, 0.0, 0u));
  static constexpr int step = 32 / sizeof(_Element);
  /// ldmatrix transposes pairs of bytes, so one strip gets the even lines and one the odd.
  static constexpr bool is_interleaved = sizeof(_Element) == 1 && !_Operand::along_k;

  /// The lines from `__first + __more` on. All but `__first` are constants.
  __CW_DEVICE_MEMBER void load(const _Operand& __operand, unsigned __first, int __more, int __k) {
    const auto __offset = [&](unsigned __line, unsigned __depth) {
      return _Operand::along_k ? _Operand::offset(__first + __line, __more, __k + __depth)
                               : _Operand::offset(__depth, __k, __first + __more + __line);
    };
    const unsigned __lane = threadIdx.x % 32;
    if constexpr (is_interleaved) {
      // A lane gets two k from each of two squares. Half the lanes get them in the other order,
      // which keeps the rows of a square in different banks.
      const unsigned __quad = __lane % 8 / 2, __pair = (__lane / 8 ^ __quad / 2) % 2;
      const uint4 __w =
          load_squares<true>(__operand.address() +
                             __offset(0, __lane / 16 * 16 + __quad * 4 + __pair * 2 + __lane % 2));
      const unsigned __even = __lane % 4 < 2 ? 0x6420 : 0x2064, __odd = __even + 0x1111;
      set(pick_bytes(__w.x, __w.y, __even), pick_bytes(__w.z, __w.w, __even),
          pick_bytes(__w.x, __w.y, __odd), pick_bytes(__w.z, __w.w, __odd));
    } else if constexpr (_Operand::takes_ldmatrix) {
      // The squares come in the order in which mma.sync wants its registers.
      const unsigned __strip = _IsA ? __lane / 8 % 2 : __lane / 16;
      const unsigned __side = _IsA ? __lane / 16 : __lane / 8 % 2;
      const uint4 __w = load_squares<!_Operand::along_k>(
          __operand.address() + __offset(__strip * 8 + (_Operand::along_k ? __lane % 8 : 0),
                                         __side * step / 2 + (_Operand::along_k ? 0 : __lane % 8)));
      set(__w.x, _IsA ? __w.z : __w.y, _IsA ? __w.y : __w.z, __w.w);
    } else {
#pragma unroll
      for (int __i = 0; __i < 2 * words; ++__i) {
        __words[__i / words][__i % words] = reinterpret_cast<const Word&>(
            __operand
                .__bytes[__offset(__i / words * 8 + __lane / 4, __i % words * 4 + __lane % 4)]);
      }
    }
    if constexpr (__is_same(_Element, float)) {
#pragma unroll
      for (int __i = 0; __i < 4; ++__i)
        asm("cvt.rna.tf32.f32 %0, %0;" : "+r"(__words[__i / 2][__i % 2]));
    }
  }

  __CW_DEVICE unsigned pick_bytes(unsigned __low, unsigned __high, unsigned __choice) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(__low) : "r"(__high), "r"(__choice));
    return __low;
  }

  __CW_DEVICE_MEMBER void set(Word __a, Word __b, Word __c, Word __d) {
    __words[0][0] = __a, __words[0][1] = __b, __words[1][0] = __c, __words[1][1] = __d;
  }

  static constexpr int words = 8 / sizeof(Word);
  Word __words[2][words];
};

/// Adds two strips of A times one of B to four sums: two in the upper strip, and two in the lower.
template <class _Element, class _Word, int _Words>
__CW_DEVICE void multiply_step(mma::Sum<_Element>* __upper, const _Word (&__rows)[2][_Words],
                               const _Word* __b) {
  mma::Sum<_Element>* const __lower = __upper + 2;
  const _Word *__a = __rows[0], *__below = __rows[1];
  if constexpr (__is_same(_Element, signed char) && __CW_SM >= 80) {
    __CW_TWO_WORDS("m16n8k32", "s32.s8.s8.s32", "r");
  } else if constexpr (__is_integral(_Element)) {
    mma::multiply_strips<_Element>(__upper, __lower, __a, __below, __b);
    mma::multiply_strips<_Element>(__upper, __lower, __a + 1, __below + 1, __b + 1);
  } else if constexpr (__is_same(_Element, double) && __CW_SM >= 90) {
    __CW_ONE_WORD("m16n8k4", "f64.f64.f64.f64", "d", "d", 0);
  } else if constexpr (__is_same(_Element, double)) {
    mma::multiply_strips<_Element>(__upper, __lower, __a, __below, __b);
    mma::multiply_strips<_Element>(__lower, __upper, __below, __a, __b);
  } else {
    mma::multiply_strips<_Element>(__upper, __lower, __a, __below, __b);
  }
}

template <class _Shape>
struct WarpSums {
  using Element = typename _Shape::Element;
  using Sum = mma::Sum<Element>;
  using A = SwizzledOperand<Element, _Shape::rows, _Shape::depth, _Shape::a_along_k>;
  using B = SwizzledOperand<Element, _Shape::columns, _Shape::depth, _Shape::b_along_k>;
  using StripsOfA = StripPair<Element, A, true>;
  using StripsOfB = StripPair<Element, B, false>;
  static constexpr int lag = 0, run = 2;
  static constexpr int across = warps_across(_Shape::rows, _Shape::columns, _Shape::threads / 32);
  /// A warp's patch, in pairs of strips.
  static constexpr int width = _Shape::columns / across / 16, height = _Shape::count / 8 / width;

  __CW_DEVICE unsigned top() { return threadIdx.x / 32 / across * height * 16; }
  __CW_DEVICE unsigned left() { return threadIdx.x / 32 % across * width * 16; }

  __CW_DEVICE_MEMBER void add(const A& __a, const B& __b) {
#pragma unroll
    for (int __k = 0; __k < _Shape::depth; __k += StripsOfA::step) {
      StripsOfA __rows[height];
      StripsOfB __columns[width];
#pragma unroll
      for (int __i = 0; __i < height; ++__i) __rows[__i].load(__a, top(), 16 * __i, __k);
#pragma unroll
      for (int __j = 0; __j < width; ++__j) __columns[__j].load(__b, left(), 16 * __j, __k);
#pragma unroll
      for (int __j = 0; __j < 2 * width; ++__j) {
#pragma unroll
        for (int __turn = 0; __turn < height; ++__turn) {
          // Back and forth, so that each product shares an operand with the one before it.
          const int __i = __j % 2 == 0 ? __turn : height - 1 - __turn;
          multiply_step<Element>(__sums[__i][__j], __rows[__i].__words,
                                 __columns[__j / 2].__words[__j % 2]);
        }
      }
    }
  }

  __CW_DEVICE_MEMBER void finish() {}

  template <class _Visit>
  __CW_DEVICE_MEMBER void for_each(_Visit __visit) {
    const unsigned __line = threadIdx.x % 32 / 4, __quarter = threadIdx.x % 4;
#pragma unroll
    for (int __i = 0; __i < 2 * height; ++__i) {
      const int __strip = __i % 2;
      const int __row = top() + __i / 2 * 16 +
                        (StripsOfA::is_interleaved ? 2 * __line + __strip : __line + 8 * __strip);
      const auto& __squares = __sums[__i / 2];
#pragma unroll
      for (int __j = 0; __j < 2 * width; ++__j) {
        if constexpr (StripsOfB::is_interleaved) {
          const int __index = 2 * __strip + __j % 2;
          const Sum __pair[] = {__squares[__j & ~1][__index], __squares[__j | 1][__index]};
          __visit(__row, int(left() + __j / 2 * 16 + 4 * __quarter + __j % 2 * 2), __pair);
        } else {
          __visit(__row, int(left() + __j * 8 + 2 * __quarter), __squares[__j] + 2 * __strip);
        }
      }
    }
  }

  Sum __sums[height][2 * width][4] = {};
};

}  // namespace __cw::tiles
