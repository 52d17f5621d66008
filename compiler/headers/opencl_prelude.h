// What OpenCL C has without any include.
//
// Clang declares every builtin whose name is not declared here. Those come from libclc, except for
// the math, the atomics and the conversions that passes/opencl_builtins.cpp defines.
#pragma once

#include <opencl-c-base.h>

#include <crosswarp/primitives.h>

#define __CW_BUILTIN static __CW_INLINE __attribute__((overloadable))

#include <crosswarp/mended_math.h>
#include <crosswarp/opencl/half_storage.h>
#include <crosswarp/opencl/work_items.h>

// libclc lacks some or all of the overloads of these.
#define prefetch(pointer, count) ((void)(pointer), (void)(count))
#define mad_hi(a, b, c)                \
  ({                                   \
    __auto_type __high = mul_hi(a, b); \
    __high += (c);                     \
  })
#define smoothstep(low, high, x)                                               \
  ({                                                                           \
    __auto_type __place = (x);                                                 \
    const __typeof__(__place) __low = (low), __high = (high), __zero = 0;      \
    __place = clamp((__place - __low) / (__high - __low), __zero, __zero + 1); \
    __place* __place * (3 - 2 * __place);                                      \
  })
