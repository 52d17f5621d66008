// cuda_fp16.h: __half and __half2.
#pragma once

#include <crosswarp/narrow/formats.h>

#define __CUDA_FP16_TYPES_EXIST__

#define __CW_ONE __half
#define __CW_TWO __half2
#define __CW_RAW __half_raw
#define __CW_RAW_TWO __half2_raw
#define __CW_FORMAT __cw::Narrow<__cw::HalfFormat>
#define __CW_NAME(before, after) before##half##after
#define __CW_TWICE(before, between, after) before##half##between##half##after
#include <crosswarp/narrow/definitions.h>

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
