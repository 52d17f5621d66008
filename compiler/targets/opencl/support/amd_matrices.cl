// Products of 16 x 16 matrices on AMD's matrix units, in the layout of headers/mma/matrix_cores.h.
// That is the layout of gfx11's WMMA. gfx90a's MFMA spreads one product over both warps of a wave.

// The lanes that the device's matrix unit spans.
#if defined(__gfx90a__)
#define cw_matrix_lanes 64
#elif defined(__GFX11__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
#define cw_matrix_lanes 32
#else
#define cw_matrix_lanes 0
#endif

// The instructions ignore which lanes are active, so they serve only a whole wave.
CW_INLINE uint cw_has_matrix_unit(void) {
  return cw_matrix_lanes != 0 && popcount(__builtin_amdgcn_ballot_w64(true)) == cw_matrix_lanes;
}

typedef enum cw_element { CW_HALF, CW_BFLOAT, CW_BYTE } cw_element;
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Four of the 16 elements of a line.
CW_INLINE uint2 cw_quarter(cw_element element, uint8 line, uint quarter) {
  uint2 words = line[element == CW_BYTE ? quarter : 2 * quarter];
  if (element != CW_BYTE) words.y = line[2 * quarter + 1];
  return words;
}

CW_INLINE uint2 cw_from_lane(uint lane, uint2 words) {
  words.x = __builtin_amdgcn_ds_bpermute(lane * 4, words.x);
  words.y = __builtin_amdgcn_ds_bpermute(lane * 4, words.y);
  return words;
}

// Lane 16 q + i gives quarter q of line i of each operand, and gets rows 4 q to 4 q + 3 of column
// i.
CW_INLINE uint4 cw_mfma(cw_element element, uint2 a, uint2 b, uint4 sums) {
#if defined(__gfx90a__)
  const float4 reals = as_float4(sums);
  if (element == CW_HALF) {
    return as_uint4(
        __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4(a), as_half4(b), reals, 0, 0, 0));
  }
  if (element == CW_BFLOAT) {
    return as_uint4(
        __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(as_short4(a), as_short4(b), reals, 0, 0, 0));
  }
  return as_uint4(__builtin_amdgcn_mfma_i32_16x16x16i8(a.x, b.x, as_int4(sums), 0, 0, 0));
#else
  return 0;
#endif
}

// The whole wave multiplies for one warp, and then for the other.
CW_INLINE uint8 cw_product_of_wave(cw_element element, uint8 a, uint8 b) {
  const uint lane = cw_wave_lane(), quarter = lane / 16, partner = lane ^ 32;
  // With A's rows in this order, a lane's results are all in the lane itself or in its partner.
  const uint row = lane % 4 * 2 + lane / 4 % 2 + (lane & 8);
  const uint2 own_a = cw_from_lane((lane & 48) + row, cw_quarter(element, a, quarter));
  const uint2 other_a = cw_from_lane((partner & 48) + row, cw_quarter(element, a, quarter ^ 2));
  const uint2 own_b = cw_quarter(element, b, quarter);
  const uint2 other_b = cw_from_lane(partner, cw_quarter(element, b, quarter ^ 2));
  const bool is_first = lane < 32;
  const uint4 first = cw_mfma(element, is_first ? own_a : other_a, is_first ? own_b : other_b, 0);
  const uint4 second = cw_mfma(element, is_first ? other_a : own_a, is_first ? other_b : own_b, 0);
  uint4 traded = is_first ? second : first;
  traded.lo = cw_from_lane(partner, traded.lo);
  traded.hi = cw_from_lane(partner, traded.hi);
  uint8 product;
  product.lo = is_first ? first : traded;
  product.hi = is_first ? traded : second;
  return product;
}

CW_INLINE uint8 cw_matrix_multiply_add(cw_element element, uint8 a, uint8 b, uint8 sums) {
#if cw_matrix_lanes == 32
  const float8 reals = as_float8(sums);
  if (element == CW_HALF) {
    return as_uint8(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(a), as_half16(b), reals));
  }
  if (element == CW_BFLOAT) {
    return as_uint8(
        __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as_short16(a), as_short16(b), reals));
  }
  return as_uint8(__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, as_int4(a.lo), true,
                                                             as_int4(b.lo), as_int8(sums), false));
#else
  const uint8 product = cw_product_of_wave(element, a, b);
  return element == CW_BYTE ? sums + product : as_uint8(as_float8(sums) + as_float8(product));
#endif
}

CW_INLINE uint8 cw_matrix_multiply_add_in_wave(cw_element element, uint8 a, uint8 b, uint8 sums) {
  if (cw_matrix_lanes == 32) return cw_matrix_multiply_add(element, a, b, sums);
  sums.lo = cw_mfma(element, a.s01, b.s01, sums.lo);
  return sums;
}
