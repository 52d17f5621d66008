// cuda_bf16.h: __nv_bfloat16 and __nv_bfloat162.
#pragma once

#include <crosswarp/narrow/half.h>

#define __CUDA_BF16_TYPES_EXIST__

#define __CW_ONE __nv_bfloat16
#define __CW_TWO __nv_bfloat162
#define __CW_RAW __nv_bfloat16_raw
#define __CW_RAW_TWO __nv_bfloat162_raw
#define __CW_FORMAT __cw::Narrow<__cw::BrainFormat>
#define __CW_NAME(before, after) before##bfloat16##after
#define __CW_TWICE(before, between, after) before##bfloat16##between##bfloat16##after
#include <crosswarp/narrow/definitions.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
