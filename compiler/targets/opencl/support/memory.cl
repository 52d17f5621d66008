// Fences, atomics on part of a word, and pointers whose address space is known only at run time.

// PoCL's mem_fence does nothing, not even keep its compiler from moving accesses.
CW_INLINE void cw_fence_system(void) {
#if defined(__x86_64__) || defined(__aarch64__)
  __sync_synchronize();
#endif
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

#define cw_fence_device cw_fence_system

#define cw_fence_block cw_fence_system

// Intel's compiler for CPUs (2026.2) assumes that a pointer chosen by a branch is not into a local
// array, unless the array's address escapes. No launch has this offset.
CW_INLINE void cw_let_escape(local uchar* array) {
#ifdef cl_intel_subgroups
  if (get_global_offset(0) == 0x7fffffff) *(local uint*)array = (size_t)array;
#endif
}

// Compare-and-swap of the byte or two that `ones` covers. Gives what was there.
CW_INLINE uint cw_swap_part_of_word_SPACE(SPACE uchar* place, uint expected, uint desired,
                                          uint ones) {
  const uint offset = (size_t)place & 3;
  volatile SPACE uint* word = (volatile SPACE uint*)(place - offset);
  const uint shift = offset * 8;
  uint rest = 0;
  for (;;) {
    const uint seen = atomic_cmpxchg(word, rest | expected << shift, rest | desired << shift);
    const uint part = seen >> shift & ones;
    const uint seen_rest = seen & ~(ones << shift);
    if (part != expected || seen_rest == rest) return part;
    rest = seen_rest;
  }
}

// The top three bits of a tagged pointer. In a global address they are all equal.
#define cw_mark_private (1ul << 61)

#define cw_mark_local (2ul << 61)

#define cw_mark_constant (3ul << 61)

CW_INLINE ulong cw_tag_SPACE(SPACE uchar* pointer) { return (size_t)pointer + cw_mark_SPACE; }

CW_INLINE SPACE uchar* cw_untag_SPACE(ulong tagged) {
  return (SPACE uchar*)(size_t)(tagged - cw_mark_SPACE);
}

CW_INLINE bool cw_is_SPACE(ulong tagged) { return (tagged & 7ul << 61) == cw_mark_SPACE; }
