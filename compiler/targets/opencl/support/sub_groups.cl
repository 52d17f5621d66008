// Warp operations for devices whose sub-groups hold 32 work-items, or a multiple of that. All
// threads of the block call them together, since some drivers go wrong otherwise.

#ifdef cl_intel_required_subgroup_size
#define cw_warp_sized_sub_groups __attribute__((intel_reqd_sub_group_size(32)))
#else
#define cw_warp_sized_sub_groups
#endif

CW_INLINE void cw_warp_sync(uint mask) {
  sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

CW_INLINE uint cw_shuffle(uint mask, uint value, uint lane) {
  const uint source = (get_sub_group_local_id() & ~31u) + (lane & 31);
#ifdef cl_intel_subgroups
  return intel_sub_group_shuffle(value, source);
#else
  return sub_group_shuffle(value, source);
#endif
}

CW_INLINE uint cw_ballot(uint mask, uint predicate) {
#ifdef cl_intel_required_subgroup_size
  return sub_group_reduce_add((uint)(predicate != 0) << get_sub_group_local_id()) & mask;
#else
  const uint4 warps = sub_group_ballot(predicate != 0);
  return shuffle(warps, (uint2)(get_sub_group_local_id() / 32)).x & mask;
#endif
}
