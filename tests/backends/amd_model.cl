// A model of the builtins of AMD's compiler, after the instruction set manuals of CDNA2 and RDNA3.
// In front of code of the AMD flavour, it lets the CPU run one work-group of that code.
//
// A wave is WAVE consecutive work-items, which exchange values through the zeroed memory at SLOTS.
// Its lanes must take the same path, but any of them may return early.

typedef struct {
  uint8 a, b;
} Slot;

// The last slot counts the matrix instructions that lanes have run.
#define slots ((global Slot*)SLOTS)
#define matrix_instructions ((global uint*)(slots + 1024))

uint own_lane(void) { return get_local_id(0) % WAVE; }

global Slot* slot_of(uint lane) { return slots + get_local_id(0) / WAVE * WAVE + lane; }

void meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }

void show(uint8 a, uint8 b) {
  *slot_of(own_lane()) = (Slot){a, b};
  meet();
}

// What an inactive lane holds reads as zero.
void hide(void) {
  meet();
  show(0, 0);
}

uint lanes_before(uint mask, int first) {
  const int count = clamp((int)own_lane() - first, 0, 32);
  return popcount(mask & (uint)((1ul << count) - 1));
}
#define __builtin_amdgcn_mbcnt_lo(mask, base) (lanes_before(mask, 0) + (base))
#define __builtin_amdgcn_mbcnt_hi(mask, base) (lanes_before(mask, 32) + (base))
#define __builtin_amdgcn_fence(order, scope)
#define __builtin_amdgcn_wave_barrier meet

#define __builtin_amdgcn_ds_bpermute permute
uint permute(uint address, uint value) {
  show(value, 0);
  const uint result = slot_of(address / 4 % WAVE)->a.s0;
  hide();
  return result;
}

#define __builtin_amdgcn_ballot_w64 ballot
ulong ballot(bool predicate) {
  show(predicate ? 1 : 0, 0);
  ulong lanes = 0;
  for (uint lane = 0; lane < WAVE; ++lane) lanes |= (ulong)slot_of(lane)->a.s0 << lane;
  hide();
  return lanes;
}

enum { HALF, BFLOAT, BYTE };

float element_of(int type, global uint8* words, uint index) {
  if (type == HALF) return vload_half(index, (global half*)words);
  if (type == BFLOAT) return as_float((uint)((global ushort*)words)[index] << 16);
  return ((global char*)words)[index];
}

// MFMA: lane i + 16 (k / 4) holds element k of row i of A, and of column i of B. Row i of column j
// of the result is register i % 4 of lane j + 16 (i / 4).
__attribute__((noinline)) float4 mfma(int type, uint2 a, uint2 b) {
  show(a.xyxyxyxy, b.xyxyxyxy);
  float sums[4] = {0};
  for (uint step = 0; step < 4 * 16; ++step) {
    const uint row = own_lane() / 16 * 4 + step / 16, column = own_lane() % 16, k = step % 16;
    sums[step / 16] += element_of(type, &slot_of(row + k / 4 * 16)->a, k % 4) *
                       element_of(type, &slot_of(column + k / 4 * 16)->b, k % 4);
  }
  atomic_inc(matrix_instructions);
  hide();
  return vload4(0, sums);
}
#define __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, ...) \
  (mfma(HALF, as_uint2(a), as_uint2(b)) + (c))
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, ...) \
  (mfma(BFLOAT, as_uint2(a), as_uint2(b)) + (c))
#define __builtin_amdgcn_mfma_i32_16x16x16i8(a, b, c, ...) (convert_int4(mfma(BYTE, a, b)) + (c))

// WMMA: lanes i and i + 16 both hold row i of A and column i of B. Row i of column j of the result
// is register i / 2 of lane j + 16 (i % 2).
__attribute__((noinline)) float8 wmma(int type, uint8 a, uint8 b) {
  show(a, b);
  float sums[8] = {0};
  for (uint step = 0; step < 8 * 16; ++step) {
    const uint upper = own_lane() / 16, row = step / 16 * 2 + upper, k = step % 16;
    sums[step / 16] += element_of(type, &slot_of(row + upper * 16)->a, k) *
                       element_of(type, &slot_of(own_lane())->b, k);
  }
  atomic_inc(matrix_instructions);
  hide();
  return vload8(0, sums);
}
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c) \
  (wmma(HALF, as_uint8(a), as_uint8(b)) + (c))
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, c) \
  (wmma(BFLOAT, as_uint8(a), as_uint8(b)) + (c))
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(a_is_signed, a, b_is_signed, b, c, clamps) \
  (convert_int8(wmma(BYTE, as_uint4(a).xyzwxyzw, as_uint4(b).xyzwxyzw)) + (c))

// The model needs only the bits of half vectors, and has every builtin that is asked for.
#undef as_half4
#undef as_half16
#define as_half4 as_ushort4
#define as_half16 as_ushort16
#undef __has_builtin
#define __has_builtin(name) 1
