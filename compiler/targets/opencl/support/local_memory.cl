// Warp operations for any device, through local memory. All threads of the block call them
// together.

CW_INLINE void cw_warp_sync(uint mask) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

CW_INLINE uint cw_shuffle(local uchar* exchange, uint value, uint lane) {
  local uint* words = (local uint*)exchange;
  words[get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint result = words[(get_local_id(0) & ~31u) + (lane & 31)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return result;
}

// The low bit of each of eight votes, side by side.
CW_INLINE uint cw_pack_votes(cw_votes votes) {
  return (uint)((votes & 0x0101010101010101ul) * 0x0102040810204080ul >> 56);
}

CW_INLINE uint cw_ballot(local uchar* votes, uint mask, uint predicate) {
  votes[get_local_id(0)] = predicate != 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint first = get_local_id(0) & ~31u;
  local cw_votes* warp = (local cw_votes*)(votes + first);
  const uint lanes = cw_pack_votes(warp[0]) | cw_pack_votes(warp[1]) << 8 |
                     cw_pack_votes(warp[2]) << 16 | cw_pack_votes(warp[3]) << 24;
  const uint threads = get_local_size(0);
  const uint present = first + 32 <= threads ? ~0u : (1u << threads % 32) - 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  return lanes & present & mask;
}
