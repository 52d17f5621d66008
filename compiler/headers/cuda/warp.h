// Shuffles, votes, matches and reductions within a warp.
#pragma once

namespace __cw {

constexpr unsigned all_lanes = 0xffffffff;

__CW_DEVICE unsigned lowest_lane(unsigned __lanes) { return __builtin_ctzg(__lanes, 0); }
__CW_DEVICE unsigned lanes_below() { return (1u << __cw_lane_index()) - 1; }
__CW_DEVICE unsigned lanes_above() { return ~1u << __cw_lane_index(); }

/// Any trivially copyable type travels word by word.
template <class _Tp, class _Exchange>
__CW_DEVICE _Tp each_word(_Tp __value, _Exchange __exchange) {
  unsigned __words[(sizeof(_Tp) + 3) / 4] = {};
  __builtin_memcpy(__words, &__value, sizeof(_Tp));
  if constexpr (sizeof(_Tp) <= 8) {
    __words[0] = __exchange(__words[0]);
    if constexpr (sizeof(_Tp) > 4) __words[1] = __exchange(__words[1]);
  } else {
#pragma unroll
    for (unsigned& __word : __words) __word = __exchange(__word);
  }
  __builtin_memcpy(&__value, __words, sizeof(_Tp));
  return __value;
}

/// The value that `__lane`, from 0 to 31, has.
template <class _Tp>
__CW_DEVICE _Tp shuffle(unsigned __mask, _Tp __value, unsigned __lane) {
  return each_word(__value, [=](unsigned __word) { return __cw_shuffle(__mask, __word, __lane); });
}

// The lane that each kind of shuffle reads. As on NVIDIA's hardware, only five bits of the operand
// count, and a lane whose source lies outside its segment reads itself, except that xor may reach
// into an earlier segment.
__CW_DEVICE unsigned source_at(unsigned __index, int __width) {
  const unsigned __within = (__width - 1) & 31;
  return (__cw_lane_index() & ~__within) | (__index & __within);
}
__CW_DEVICE unsigned source_up(unsigned __delta, int __width) {
  const unsigned __lane = __cw_lane_index();
  return (__lane & (__width - 1)) >= (__delta & 31) ? __lane - (__delta & 31) : __lane;
}
__CW_DEVICE unsigned source_or_self(unsigned __source, int __width) {
  const unsigned __lane = __cw_lane_index();
  return __source <= (__lane | ((__width - 1) & 31)) ? __source : __lane;
}
__CW_DEVICE unsigned source_down(unsigned __delta, int __width) {
  return source_or_self(__cw_lane_index() + (__delta & 31), __width);
}
__CW_DEVICE unsigned source_xor(unsigned __bits, int __width) {
  return source_or_self(__cw_lane_index() ^ (__bits & 31), __width);
}

/// Combines, in lane order, the values of any set of lanes, and gives the result to them all.
template <class _Tp, class _Op>
__CW_DEVICE _Tp reduce_lanes(unsigned __mask, _Tp __value, _Op __combine) {
  const unsigned __members = __cw_ballot(__mask, 1);
  unsigned __ahead = __members & lanes_above();
#pragma unroll
  for (unsigned __covered = 1; __covered < 32; __covered *= 2) {
    const _Tp __next = shuffle(__mask, __value, __ahead ? lowest_lane(__ahead) : __cw_lane_index());
    if (__ahead) __value = __combine(__value, __next);
#pragma unroll
    for (unsigned __step = 0; __step < __covered; ++__step) __ahead &= __ahead - 1;
  }
  return shuffle(__mask, __value, lowest_lane(__members));
}

/// Matching compares bits, so that NaN equals itself and the two zeros differ.
template <class _Tp>
__CW_DEVICE auto match_key(_Tp __value) {
  if constexpr (sizeof(_Tp) == 8) {
    return __builtin_bit_cast(unsigned long long, __value);
  } else {
    return __builtin_bit_cast(unsigned, +__value);
  }
}

}  // namespace __cw

__CW_DEVICE unsigned __activemask() { return __cw_active_mask(); }
__CW_DEVICE void __syncwarp(unsigned __mask = __cw::all_lanes) { __cw_warp_sync(__mask); }

#if __CW_NVVM
// The instruction finds the lane itself, from the segment's mask and its first or last lane.
#define __CW_EXCHANGE(source, mode, bound)                                                        \
  __cw::each_word(__value, [=](unsigned __word) {                                                 \
    return __nvvm_shfl_sync_##mode##_i32(__mask, __word, __operand, (32 - __width) << 8 | bound); \
  })
#elif __CW_SM
#define __CW_EXCHANGE(source, mode, bound)                                                      \
  __cw::each_word(__value, [=](unsigned __word) {                                               \
    asm volatile("shfl.sync." #mode ".b32 %0, %1, %2, %3, %4;"                                  \
                 : "=r"(__word)                                                                 \
                 : "r"(__word), "r"(__operand), "r"((32 - __width) << 8 | bound), "r"(__mask)); \
    return __word;                                                                              \
  })
#else
#define __CW_EXCHANGE(source, mode, bound) \
  __cw::shuffle(__mask, __value, __cw::source(__operand, __width))
#endif
#define __CW_SHUFFLE(name, Operand, ...)                                                           \
  template <class _Tp>                                                                             \
  __CW_DEVICE _Tp name##_sync(unsigned __mask, _Tp __value, Operand __operand, int __width = 32) { \
    return __CW_EXCHANGE(__VA_ARGS__);                                                             \
  }                                                                                                \
  template <class _Tp>                                                                             \
  __CW_DEVICE _Tp name(_Tp __value, Operand __operand, int __width = 32) {                         \
    return name##_sync(__activemask(), __value, __operand, __width);                               \
  }
__CW_SHUFFLE(__shfl, int, source_at, idx, 31)
__CW_SHUFFLE(__shfl_up, unsigned, source_up, up, 0)
__CW_SHUFFLE(__shfl_down, unsigned, source_down, down, 31)
__CW_SHUFFLE(__shfl_xor, int, source_xor, bfly, 31)
#undef __CW_SHUFFLE
#undef __CW_EXCHANGE

__CW_DEVICE unsigned __ballot_sync(unsigned __mask, int __predicate) {
  return __cw_ballot(__mask, __predicate != 0);
}
__CW_DEVICE int __any_sync(unsigned __mask, int __predicate) {
  return __ballot_sync(__mask, __predicate) != 0;
}
__CW_DEVICE int __all_sync(unsigned __mask, int __predicate) {
  return __ballot_sync(__mask, !__predicate) == 0;
}
__CW_DEVICE int __uni_sync(unsigned __mask, int __predicate) {
  return __all_sync(__mask, __predicate) | !__any_sync(__mask, __predicate);
}
__CW_DEVICE unsigned __ballot(int __predicate) {
  return __ballot_sync(__activemask(), __predicate);
}
__CW_DEVICE int __any(int __predicate) { return __any_sync(__activemask(), __predicate); }
__CW_DEVICE int __all(int __predicate) { return __all_sync(__activemask(), __predicate); }

template <class _Tp>
__CW_DEVICE unsigned __match_any_sync(unsigned __mask, _Tp __value) {
  const auto __key = __cw::match_key(__value);
  unsigned __peers = 0;
#if __CW_SM >= 70
  if constexpr (sizeof(__key) == 8) {
    asm volatile("match.any.sync.b64 %0, %1, %2;" : "=r"(__peers) : "l"(__key), "r"(__mask));
  } else {
    asm volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(__peers) : "r"(__key), "r"(__mask));
  }
#else
  for (unsigned __left = __cw_ballot(__mask, 1); __left != 0;) {
    const bool __same = __key == __cw::shuffle(__mask, __key, __cw::lowest_lane(__left));
    const unsigned __group = __cw_ballot(__mask, __same);
    if (__same) __peers = __group;
    __left &= ~__group;
  }
#endif
  return __peers;
}

template <class _Tp>
__CW_DEVICE unsigned __match_all_sync(unsigned __mask, _Tp __value, int* __all_equal) {
  const auto __key = __cw::match_key(__value);
  const unsigned __first = __cw::lowest_lane(__cw_ballot(__mask, 1));
  *__all_equal = __all_sync(__mask, __key == __cw::shuffle(__mask, __key, __first));
  return *__all_equal ? __mask : 0;
}

#if __CW_SM >= 80
#define __CW_REDUCE(name, T, ptx_type, combined)                     \
  __CW_DEVICE T __reduce_##name##_sync(unsigned __mask, T __value) { \
    asm volatile("redux.sync." #name "." #ptx_type " %0, %1, %2;"    \
                 : "=r"(__value)                                     \
                 : "r"(__value), "r"(__mask));                       \
    return __value;                                                  \
  }
#else
#define __CW_REDUCE(name, T, ptx_type, combined)                                            \
  template <class = void>                                                                   \
  __CW_DEVICE T __reduce_##name##_sync(unsigned __mask, T __value) {                        \
    return __cw::reduce_lanes(__mask, __value, [](T __a, T __b) -> T { return combined; }); \
  }
#endif
__CW_REDUCE(add, int, s32, unsigned(__a) + __b)
__CW_REDUCE(add, unsigned, u32, __a + __b)
__CW_REDUCE(min, int, s32, __a < __b ? __a : __b)
__CW_REDUCE(min, unsigned, u32, __a < __b ? __a : __b)
__CW_REDUCE(max, int, s32, __a > __b ? __a : __b)
__CW_REDUCE(max, unsigned, u32, __a > __b ? __a : __b)
__CW_REDUCE(and, unsigned, b32, __a& __b)
__CW_REDUCE(or, unsigned, b32, __a | __b)
__CW_REDUCE(xor, unsigned, b32, __a ^ __b)
#undef __CW_REDUCE
