// The primitives on AMD's compiler. A wave of 64 lanes holds two warps, and one of 32 holds one.
// Another compiler fails on these builtins, and the device then falls back to local memory.

CW_INLINE uint cw_wave_lane(void) {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}

// The lanes of a wave run in step, so only the compiler has to keep the accesses in order.
CW_INLINE void cw_warp_sync(uint mask) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

CW_INLINE uint cw_shuffle(uint mask, uint value, uint lane) {
  return __builtin_amdgcn_ds_bpermute(((cw_wave_lane() & 32) + (lane & 31)) * 4, value);
}

CW_INLINE uint cw_ballot(uint mask, uint predicate) {
  return (uint)(__builtin_amdgcn_ballot_w64(predicate != 0) >> (cw_wave_lane() & 32)) & mask;
}

typedef ushort __attribute__((may_alias)) cw_half_bits;

CW_INLINE float cw_float_of_half(cw_half_bits bits) { return vload_half(0, (private half*)&bits); }

CW_INLINE ushort cw_half_of_float(float x) {
  cw_half_bits bits;
  vstore_half(x, 0, (private half*)&bits);
  return bits;
}

CW_INLINE ulong cw_clock(void) { return __builtin_readcyclecounter(); }

CW_INLINE void cw_fence_block(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }

CW_INLINE void cw_fence_device(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

CW_INLINE void cw_fence_system(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

CW_INLINE float cw_atomic_fadd_float_local(local uchar* place, float value) {
  return __builtin_amdgcn_ds_faddf((local float*)place, value, 0, 0, 0);
}

CW_INLINE float cw_atomic_fadd_float_global(global uchar* place, float value) {
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__GFX11__)
  return __builtin_amdgcn_global_atomic_fadd_f32((global float*)place, value);
#else
  volatile global uint* word = (volatile global uint*)place;
  uint expected, seen = *word;
  do {
    expected = seen;
    seen = atomic_cmpxchg(word, expected, as_uint(as_float(expected) + value));
  } while (seen != expected);
  return as_float(seen);
#endif
}
