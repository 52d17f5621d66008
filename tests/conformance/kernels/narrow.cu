// Operations on half, bfloat16 and fp8, whose operands and results travel as bits.
//
// Instance: bytes<__nv_fp8_e4m3, __nv_fp8x4_e4m3, __NV_E4M3>
// Instance: bytes<__nv_fp8_e5m2, __nv_fp8x4_e5m2, __NV_E5M2>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "narrow_rows.cuh"

#define ROW(value, reference) *rows = __builtin_bit_cast(unsigned short, value), rows += length;

#define KERNELS(word, T, Pair)                                                     \
  __global__ void word##_rows(const unsigned short* operands, const float* floats, \
                              const int* ints, unsigned short* rows, int length) { \
    using One = T;                                                                 \
    const int i = blockIdx.x * blockDim.x + threadIdx.x;                           \
    if (i >= length) return;                                                       \
    const One* numbers = reinterpret_cast<const One*>(operands) + i;               \
    const One a = numbers[0], b = numbers[length], c = numbers[2 * length];        \
    const Pair p = {a, b}, q(b, c), r = NAMED(make_, 2)(c, a);                     \
    const float x = floats[i];                                                     \
    const int n = ints[i];                                                         \
    rows += i;                                                                     \
    NARROW_ARITHMETIC(ROW)                                                         \
    NARROW_CONVERSIONS(ROW)                                                        \
  }

#define NAMED(before, after) before##half##after
KERNELS(half, __half, __half2)
#undef NAMED
#define NAMED(before, after) before##bfloat16##after
KERNELS(bfloat16, __nv_bfloat16, __nv_bfloat162)

__global__ void from_doubles(const double* doubles, unsigned short* rows) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  rows[2 * i] = __half_as_ushort(__double2half(doubles[i]));
  rows[2 * i + 1] = __bfloat16_as_ushort(doubles[i]);
}

// Neighbouring halves share a word, which the updates of one must not disturb.
__global__ void count_in_halves(unsigned* words) {
  __shared__ half2 local;
  if (threadIdx.x == 0) {
    local.x = __half_raw{0};
    static_cast<volatile half&>(local.y) = local.x;
  }
  __syncthreads();
  atomicAdd(&local, __floats2half2_rn(1, -2));
  atomicAdd(reinterpret_cast<half*>(words) + threadIdx.x % 3, 1.0f);
  atomicAdd(reinterpret_cast<nv_bfloat16*>(words) + 3, 0.5f);
  __syncthreads();
  const half2 moved = __shfl_xor_sync(0xffffffff, local, 1);
  if (threadIdx.x == 0) atomicAdd(reinterpret_cast<half2*>(words) + 2, moved);
}

template <typename One, typename Four, __nv_fp8_interpretation_t Format>
__global__ void bytes(const float* floats, unsigned char* narrowed, float* widened) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = floats[i];
  narrowed[2 * i] = One(x).__x;
  narrowed[2 * i + 1] = __nv_cvt_float_to_fp8(x, __NV_NOSAT, Format);
  widened[i] = float4(Four(make_float4(0, 0, 0, x))).w;
}
