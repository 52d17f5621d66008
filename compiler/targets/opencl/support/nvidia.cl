// The primitives on NVIDIA's driver, which passes inline PTX on to its assembler.

// The driver stops at 48 KiB for a kernel with a local argument, but may allow larger arrays. For
// more, the backend builds the code again with the size, and passes a number in the argument's
// place.
#ifdef CW_DYNAMIC_SHARED_BYTES
#define cw_dynamic_start(type) uint
#else
#define cw_dynamic_start(type) local type*
#endif

#ifdef CW_DYNAMIC_SHARED_BYTES
#define cw_declare_dynamic(type, name) \
  local uchar name[CW_DYNAMIC_SHARED_BYTES] __attribute__((aligned(sizeof(type))))
#else
#define cw_declare_dynamic(type, name) local uchar* name = (local uchar*)name##_start
#endif

CW_INLINE void cw_barrier_of_live_threads(void) {
  __asm__ volatile("barrier.sync 0;" : : : "memory");
}

CW_INLINE uint cw_barrier_count(uint predicate) {
  uint count;
  __asm__ volatile("{ .reg .pred vote; setp.ne.u32 vote, %1, 0; barrier.red.popc.u32 %0, 0, vote; }"
                   : "=r"(count)
                   : "r"(predicate)
                   : "memory");
  return count;
}

CW_INLINE void cw_warp_sync(uint mask) {
  __asm__ volatile("bar.warp.sync %0;" : : "r"(mask) : "memory");
}

CW_INLINE uint cw_shuffle(uint mask, uint value, uint lane) {
  uint result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;"
                   : "=r"(result)
                   : "r"(value), "r"(lane), "r"(mask));
  return result;
}

CW_INLINE uint cw_ballot(uint mask, uint predicate) {
  uint lanes;
  __asm__ volatile(
      "{ .reg .pred vote; setp.ne.u32 vote, %1, 0; vote.sync.ballot.b32 %0, vote, %2; }"
      : "=r"(lanes)
      : "r"(predicate), "r"(mask));
  return lanes & mask;
}

CW_INLINE uint cw_active_mask(void) {
  uint lanes;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}

CW_INLINE ulong cw_clock(void) {
  ulong ticks;
  __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(ticks) : : "memory");
  return ticks;
}

CW_INLINE void cw_fence_block(void) { __asm__ volatile("membar.cta;" : : : "memory"); }

CW_INLINE void cw_fence_device(void) { __asm__ volatile("membar.gl;" : : : "memory"); }

CW_INLINE void cw_fence_system(void) { __asm__ volatile("membar.sys;" : : : "memory"); }

CW_INLINE float cw_rounded_product_float(float a, float b) {
  float product;
  __asm__("mul.rn.f32 %0, %1, %2;" : "=f"(product) : "f"(a), "f"(b));
  return product;
}

CW_INLINE double cw_rounded_product_double(double a, double b) {
  double product;
  __asm__("mul.rn.f64 %0, %1, %2;" : "=d"(product) : "d"(a), "d"(b));
  return product;
}

CW_INLINE ushort cw_negate_short(ushort x) {
  ushort negated;
  __asm__("mul.lo.s16 %0, %1, -1;" : "=h"(negated) : "h"(x));
  return negated;
}

CW_INLINE ushort cw_magnitude_of_short(ushort x) {
  ushort magnitude;
  __asm__("{ .reg .s32 wide; cvt.s32.s16 wide, %1; abs.s32 wide, wide; cvt.u16.u32 %0, wide; }"
          : "=h"(magnitude)
          : "h"(x));
  return magnitude;
}

// PTX's names for OpenCL's address spaces.
#define cw_ptx_global "global"

#define cw_ptx_local "shared"

#define cw_ptx_constant "const"

#define cw_ptx_private "local"

CW_INLINE float cw_atomic_fadd_float_SPACE(SPACE uchar* place, float value) {
  float old;
  __asm__ volatile("atom." cw_ptx_SPACE ".add.f32 %0, [%1], %2;"
                   : "=f"(old)
                   : "l"((ulong)place), "f"(value)
                   : "memory");
  return old;
}

CW_INLINE double cw_atomic_fadd_double_SPACE(SPACE uchar* place, double value) {
  double old;
  __asm__ volatile("atom." cw_ptx_SPACE ".add.f64 %0, [%1], %2;"
                   : "=d"(old)
                   : "l"((ulong)place), "d"(value)
                   : "memory");
  return old;
}

CW_INLINE uint cw_atomic_uinc_wrap_uint_SPACE(SPACE uchar* place, uint limit) {
  uint old;
  __asm__ volatile("atom." cw_ptx_SPACE ".inc.u32 %0, [%1], %2;"
                   : "=r"(old)
                   : "l"((ulong)place), "r"(limit)
                   : "memory");
  return old;
}

CW_INLINE uint cw_atomic_udec_wrap_uint_SPACE(SPACE uchar* place, uint limit) {
  uint old;
  __asm__ volatile("atom." cw_ptx_SPACE ".dec.u32 %0, [%1], %2;"
                   : "=r"(old)
                   : "l"((ulong)place), "r"(limit)
                   : "memory");
  return old;
}

// A tagged pointer is PTX's generic address, which is what a kernel's own inline PTX expects.
CW_INLINE ulong cw_tag_SPACE(SPACE uchar* pointer) {
  ulong generic_address;
  __asm__("cvta." cw_ptx_SPACE ".u64 %0, %1;" : "=l"(generic_address) : "l"((ulong)pointer));
  return generic_address;
}

CW_INLINE SPACE uchar* cw_untag_SPACE(ulong tagged) {
  ulong address;
  __asm__("cvta.to." cw_ptx_SPACE ".u64 %0, %1;" : "=l"(address) : "l"(tagged));
  return (SPACE uchar*)address;
}

// A private pointer is a generic address already.
CW_INLINE ulong cw_tag_private(private uchar* pointer) { return (ulong)pointer; }

CW_INLINE private uchar* cw_untag_private(ulong tagged) { return (private uchar*)tagged; }

CW_INLINE bool cw_is_SPACE(ulong tagged) {
  uint answer;
  __asm__("{ .reg .pred inside; isspacep." cw_ptx_SPACE " inside, %1; selp.u32 %0, 1, 0, inside; }"
          : "=r"(answer)
          : "l"(tagged));
  return answer != 0;
}
