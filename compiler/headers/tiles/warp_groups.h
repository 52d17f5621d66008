// The layout of tiles for Hopper's wgmma: four warps together multiply 64 rows straight from shared
// memory, and go on with their work while the tensor cores do it.
#pragma once

#include <crosswarp/tiles/swizzled.h>

namespace __cw::tiles {

/// Only 16-bit elements can be transposed on the way. A float would be cut off, and not rounded.
template <class _Shape, class _Element = typename _Shape::Element>
constexpr bool suits_warp_groups =
    __CW_WARP_GROUPS && _Shape::threads >= 128 && _Shape::rows >= 64 && _Shape::columns >= 64 &&
    _Shape::count >= 32 && _Shape::count <= 128 &&
    (sizeof(_Element) == 2 ||
     (__is_same(_Element, signed char) && _Shape::a_along_k && _Shape::b_along_k));

// The instruction names each of its sums. They follow the two descriptors.
// clang-format off
#define __CW_NAMES_32 \
  "%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25" \
  ",%26,%27,%28,%29,%30,%31,%32,%33"
#define __CW_NAMES_64 __CW_NAMES_32 \
  ",%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55" \
  ",%56,%57,%58,%59,%60,%61,%62,%63,%64,%65"
#define __CW_NAMES_128 __CW_NAMES_64 \
  ",%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,%86,%87" \
  ",%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107" \
  ",%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124" \
  ",%125,%126,%127,%128,%129"
#define __CW_SUMS_4(r, i) r(__sums[i]), r(__sums[i + 1]), r(__sums[i + 2]), r(__sums[i + 3])
#define __CW_SUMS_16(r, i) \
  __CW_SUMS_4(r, i), __CW_SUMS_4(r, i + 4), __CW_SUMS_4(r, i + 8), __CW_SUMS_4(r, i + 12)
#define __CW_SUMS_32(r, i) __CW_SUMS_16(r, i), __CW_SUMS_16(r, i + 16)
#define __CW_SUMS_64(r, i) __CW_SUMS_32(r, i), __CW_SUMS_32(r, i + 32)
#define __CW_SUMS_128(r, i) __CW_SUMS_64(r, i), __CW_SUMS_64(r, i + 64)

#define __CW_WGMMA(count, shape, reg, options)                                                   \
  asm volatile("wgmma.mma_async.sync.aligned." shape " {" __CW_NAMES_##count "}, %0, %1, 1"      \
               options ";"                                                                       \
               : "+l"(__a), "+l"(__b), __CW_SUMS_##count(reg, 0)                                 \
               : [flip_a] "n"(int(_FlipA)), [flip_b] "n"(int(_FlipB))                            \
               : "memory")
#define __CW_WGMMA_OF_ANY_TYPE(count, shape)                                                     \
  if constexpr (__is_same(_Element, __half)) {                                                   \
    __CW_WGMMA(count, shape "k16.f32.f16.f16", "+f", ", 1, 1, %[flip_a], %[flip_b]");            \
  } else if constexpr (__is_same(_Element, __nv_bfloat16)) {                                     \
    __CW_WGMMA(count, shape "k16.f32.bf16.bf16", "+f", ", 1, 1, %[flip_a], %[flip_b]");          \
  } else {                                                                                       \
    __CW_WGMMA(count, shape "k32.s32.s8.s8", "+r", "");                                          \
  }
// clang-format on

/// Starts to add one step of 32 bytes along k. `__a` and `__b` describe the operands.
template <class _Element, bool _FlipA, bool _FlipB, int _Count>
__CW_DEVICE void start_step(mma::Sum<_Element> (&__sums)[_Count], size_t __a, size_t __b) {
  if constexpr (_Count == 32) {
    __CW_WGMMA_OF_ANY_TYPE(32, "m64n64")
  } else if constexpr (_Count == 64) {
    __CW_WGMMA_OF_ANY_TYPE(64, "m64n128")
  } else {
    __CW_WGMMA_OF_ANY_TYPE(128, "m64n256")
  }
}

/// Tells wgmma where the lines from `__line` on lie at `__k`, and how their pieces change places.
template <class _Operand>
__CW_DEVICE size_t describe(const _Operand& __operand, unsigned __line, unsigned __k) {
  const auto __offset = [](unsigned __across, unsigned __along) {
    return _Operand::along_k ? _Operand::plain_offset(__across, __along)
                             : _Operand::plain_offset(__along, __across);
  };
  constexpr unsigned __swizzle = _Operand::pitch == 128 ? 1 : _Operand::pitch == 64 ? 2 : 3;
  constexpr unsigned __next_panel = _Operand::along_k ? 1 : _Operand::panel_bytes / 16;
  constexpr unsigned __next_rows = 8 * _Operand::pitch / 16;
  const unsigned __start = (__operand.address() + __offset(__line, 0)) / 16 % (1 << 14);
  return size_t(__swizzle << 30 | __next_rows) << 32 |
         (__start + (__offset(0, __k) / 16 + (__next_panel << 16)));
}

template <class _Shape>
struct WarpGroupSums {
  using Element = typename _Shape::Element;
  using Sum = mma::Sum<Element>;
  // The hardware takes the pattern from the address itself, and it repeats every 1,024 bytes.
  using A = SwizzledOperand<Element, _Shape::rows, _Shape::depth, _Shape::a_along_k, 1024>;
  using B = SwizzledOperand<Element, _Shape::columns, _Shape::depth, _Shape::b_along_k, 1024>;
  static constexpr int lag = 1, run = 2;
  static constexpr int groups = _Shape::threads / 128, down = least(groups, _Shape::rows / 64);
  /// A group's patch is `bands` of 64 rows, each `width` wide.
  static constexpr int bands = _Shape::rows / 64 / down, width = _Shape::columns * down / groups;

  __CW_DEVICE unsigned top() { return threadIdx.x / 128 % down * bands * 64; }
  __CW_DEVICE unsigned left() { return groups == down ? 0 : threadIdx.x / 128 / down * width; }

  __CW_DEVICE_MEMBER void add(const A& __a, const B& __b) {
    // From a shuffle, the assembler knows that the descriptors belong in uniform registers.
    const unsigned __top = __shfl_sync(~0u, top(), 0);
    const unsigned __left = groups == down ? 0 : __shfl_sync(~0u, left(), 0);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int __k = 0; __k < _Shape::depth; __k += 32 / sizeof(Element)) {
#pragma unroll
      for (int __band = 0; __band < bands; ++__band) {
        start_step<Element, !A::along_k, !B::along_k>(
            __sums[__band], describe(__a, __top + 64 * __band, __k), describe(__b, __left, __k));
      }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }

  __CW_DEVICE_MEMBER void finish() {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  }

  template <class _Visit>
  __CW_DEVICE_MEMBER void for_each(_Visit __visit) {
    finish();
    // Nothing else tells the compiler that the sums have changed since they were named.
#pragma unroll
    for (int __i = 0; __i < _Shape::count; ++__i) {
      Sum& __sum = __sums[__i / (width / 2)][__i % (width / 2)];
      if constexpr (__is_integral(Sum)) {
        asm volatile("" : "+r"(__sum));
      } else {
        asm volatile("" : "+f"(__sum));
      }
    }
    const int __row = top() + threadIdx.x / 32 % 4 * 16 + threadIdx.x % 32 / 4;
    const int __column = left() + threadIdx.x % 4 * 2;
#pragma unroll
    for (int __i = 0; __i < 2 * bands; ++__i) {
#pragma unroll
      for (int __j = 0; __j < width / 8; ++__j) {
        __visit(__row + __i / 2 * 64 + __i % 2 * 8, __column + __j * 8,
                __sums[__i / 2] + __j * 4 + __i % 2 * 2);
      }
    }
  }

  Sum __sums[bands][width / 2] = {};
};

}  // namespace __cw::tiles
