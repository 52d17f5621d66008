// What all threads of a block do together. support_code.hpp says how these files are read.

#define cw_block_threads (CW_BLOCK_X * CW_BLOCK_Y * CW_BLOCK_Z)

#define cw_block_lanes ((cw_block_threads + 31) / 32 * 32)

#define cw_thread_x(index) (CW_BLOCK_X == cw_block_threads ? (index) : (index) % CW_BLOCK_X)

#define cw_thread_y(index) (CW_BLOCK_Y == 1 ? 0u : (index) / CW_BLOCK_X % CW_BLOCK_Y)

#define cw_thread_z(index) (CW_BLOCK_Z == 1 ? 0u : (index) / (CW_BLOCK_X * CW_BLOCK_Y))

// Eight votes, of one byte each.
typedef ulong __attribute__((may_alias)) cw_votes;

// `votes` has a byte for each lane, and then a word.
CW_INLINE uint cw_barrier_count(local uchar* votes, uint predicate) {
  local uint* total = (local uint*)(votes + (get_local_size(0) + 31) / 32 * 32);
  votes[get_local_id(0)] = predicate != 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *total = cw_count_votes(votes);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *total;
}

CW_INLINE uint cw_count_votes(local uchar* votes) {
  // No byte of `sums` passes 128, since a block has at most 1024 threads.
  const uint threads = get_local_size(0);
  ulong sums = 0;
  for (uint index = 0; index < threads / 8; ++index) sums += ((local cw_votes*)votes)[index];
  for (uint index = threads / 8 * 8; index < threads; ++index) sums += votes[index];
  const ulong pairs = (sums & 0x00ff00ff00ff00fful) + (sums >> 8 & 0x00ff00ff00ff00fful);
  return (uint)(pairs * 0x0001000100010001ul >> 48);
}
