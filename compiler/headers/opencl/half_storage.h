// vload_half, vstore_half and their relatives, without LLVM's half type.
#pragma once

#ifdef __CROSSWARP_SHORT_PRELUDE__

// A use of one of these must fail, and not find Clang's own declaration.
#define __CW_STORE_NAMES(name) name, name##_rte, name##_rtz, name##_rtp, name##_rtn
#define __CW_HALF_WIDTH(n, ...)       \
  enum {                              \
    vload_half##n,                    \
    vloada_half##n,                   \
    __CW_STORE_NAMES(vstore_half##n), \
    __CW_STORE_NAMES(vstorea_half##n) \
  };

#else

#include <crosswarp/half_bits.h>

typedef ushort __attribute__((may_alias)) __cw_half_bits;

// A direction is 1 up, -1 down, 0 toward zero, or 2 to nearest.
__CW_BUILTIN ushort __cw_to_half(float __x, int __direction) {
  const ushort __bits = __cw_narrow_half(__x);
  return __direction == 2 ? __bits
                          : __cw_redirect(__bits, __cw_widen_half(__bits), __x, __direction);
}
#ifdef cl_khr_fp64
__CW_BUILTIN ushort __cw_to_half(double __x, int __direction) {
  const float __nearest = __x;
  return __cw_to_half(__cw_round_to_odd(__nearest, (__x > __nearest) - (__x < __nearest)),
                      __direction);
}
#endif

// `n` is empty for a scalar. A vector of three takes the room of four in the aligned forms.
#define __CW_HALF_LOAD(space, n, count, room)                                                 \
  __CW_BUILTIN float##n vload_half##n(size_t __offset, const space half* __p) {               \
    const space __cw_half_bits* __bits = (const space __cw_half_bits*)__p + __offset * count; \
    float##n __v;                                                                             \
    _Pragma("unroll") for (int __i = 0; __i < count; ++__i)((float*)&__v)[__i] =              \
        __cw_widen_half(__bits[__i]);                                                         \
    return __v;                                                                               \
  }                                                                                           \
  __CW_BUILTIN float##n vloada_half##n(size_t __offset, const space half* __p) {              \
    return vload_half##n(0, __p + __offset * room);                                           \
  }

#define __CW_HALF_ROUNDING(space, T, n, count, room, suffix, direction)                   \
  __CW_BUILTIN void vstore_half##n##suffix(T##n __v, size_t __offset, space half* __p) {  \
    __cw_store_half(__v, __p + __offset * count, direction);                              \
  }                                                                                       \
  __CW_BUILTIN void vstorea_half##n##suffix(T##n __v, size_t __offset, space half* __p) { \
    __cw_store_half(__v, __p + __offset * room, direction);                               \
  }
#define __CW_HALF_STORE(space, T, n, count, room)                                              \
  __CW_BUILTIN void __cw_store_half(T##n __v, space half* __p, int __direction) {              \
    _Pragma("unroll") for (int __i = 0; __i < count; ++__i)((space __cw_half_bits*)__p)[__i] = \
        __cw_to_half(((T*)&__v)[__i], __direction);                                            \
  }                                                                                            \
  __CW_HALF_ROUNDING(space, T, n, count, room, , 2)                                            \
  __CW_HALF_ROUNDING(space, T, n, count, room, _rte, 2)                                        \
  __CW_HALF_ROUNDING(space, T, n, count, room, _rtz, 0)                                        \
  __CW_HALF_ROUNDING(space, T, n, count, room, _rtp, 1)                                        \
  __CW_HALF_ROUNDING(space, T, n, count, room, _rtn, -1)

#define __CW_HALF_SPACE(space, ...)          \
  __CW_HALF_LOAD(space, __VA_ARGS__)         \
  __CW_HALF_STORE(space, float, __VA_ARGS__) \
  __CW_IF_DOUBLE(__CW_HALF_STORE(space, double, __VA_ARGS__))
#define __CW_HALF_WIDTH(...)              \
  __CW_HALF_LOAD(__constant, __VA_ARGS__) \
  __CW_HALF_SPACE(__global, __VA_ARGS__)  \
  __CW_HALF_SPACE(__local, __VA_ARGS__)   \
  __CW_HALF_SPACE(__private, __VA_ARGS__)

#endif

__CW_HALF_WIDTH(, 1, 1)
__CW_HALF_WIDTH(2, 2, 2)
__CW_HALF_WIDTH(3, 3, 4)
__CW_HALF_WIDTH(4, 4, 4)
__CW_HALF_WIDTH(8, 8, 8)
__CW_HALF_WIDTH(16, 16, 16)
