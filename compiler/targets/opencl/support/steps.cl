// The scheduler of the stepped form. In each round, every thread that can run takes one step, which
// ends with a request; then the first lane of each warp answers the requests that are complete.

typedef struct cw_request {
  ushort wait;
  ushort detail;  // The lane that a shuffle reads, or how far into the kernel a lane converges.
  uint mask;      // Gives way to the answer.
  uint value;
} cw_request;
enum { CW_READY, CW_FINISHED, CW_AT_BARRIER, CW_CONVERGING, CW_VOTING, CW_SHUFFLING };

typedef struct cw_thread {
  uint index, block[3], grid[3];
  uint resume, round, is_running, answer;
  cw_request request;
} cw_thread;

CW_INLINE void cw_wait(cw_thread* thread, uint wait, uint mask, uint value, uint detail) {
  thread->request.wait = wait;
  thread->request.detail = detail;
  thread->request.mask = mask;
  thread->request.value = value;
}

CW_INLINE void cw_start(cw_thread* thread, local uint* totals) {
  thread->index = get_local_id(0);
  thread->block[0] = get_group_id(0);
  thread->block[1] = get_group_id(1);
  thread->block[2] = get_group_id(2);
  thread->grid[0] = get_num_groups(0);
  thread->grid[1] = get_num_groups(1);
  thread->grid[2] = get_num_groups(2);
  thread->resume = thread->round = 0;
  thread->is_running = 1;
  cw_wait(thread, CW_FINISHED, 0, 0, 0);
  if (thread->index == 0) totals[0] = 0;
}

CW_INLINE uint cw_first_lane(uint lanes) { return popcount(~lanes & (lanes - 1)); }

// Those of `lanes` that make the same request as the first of them.
CW_INLINE uint cw_peers(local cw_request* warp, uint lanes) {
  local cw_request* first = warp + cw_first_lane(lanes);
  uint peers = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    local cw_request* other = warp + cw_first_lane(lanes);
    if (other->wait == first->wait && other->mask == first->mask) peers |= lanes & -lanes;
  }
  return peers;
}

// Those of `lanes` that are least far into the kernel.
CW_INLINE uint cw_hindmost(local cw_request* warp, uint lanes) {
  uint hindmost = 0, place = ~0u;
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint own = warp[cw_first_lane(lanes)].detail;
    if (own < place) hindmost = 0, place = own;
    if (own == place) hindmost |= lanes & -lanes;
  }
  return hindmost;
}

// Lets `lanes` go on, with `answer` unless they shuffle.
CW_INLINE void cw_release(local cw_request* warp, uint lanes, uint answer) {
  for (; lanes != 0; lanes &= lanes - 1) {
    local cw_request* request = warp + cw_first_lane(lanes);
    request->mask = request->wait == CW_SHUFFLING ? warp[request->detail & 31].value : answer;
    request->wait = CW_READY;
  }
}

// Gives the warp's share of the block's totals: whether it has a thread that is alive (bits 0 to
// 7), one that is alive and not at the barrier (8 to 15), and the barrier's count (from 16).
__attribute__((noinline)) uint cw_serve_warp(local cw_request* warp, uint size) {
  uint alive = 0, spinning = 0, at_barrier = 0, converging = 0, votes = 0;
  for (uint lane = 0; lane < size; ++lane) {
    const uint wait = warp[lane].wait;
    alive |= (uint)(wait != CW_FINISHED) << lane;
    spinning |= (uint)(wait == CW_READY) << lane;
    at_barrier |= (uint)(wait == CW_AT_BARRIER) << lane;
    converging |= (uint)(wait == CW_CONVERGING) << lane;
    votes |= (uint)(warp[lane].value != 0) << lane;
  }
  const uint exchanging = alive & ~(spinning | at_barrier | converging);
  bool moved = false;
  for (uint rest = exchanging; rest != 0;) {
    const uint peers = cw_peers(warp, rest);
    rest &= ~peers;
    if ((warp[cw_first_lane(peers)].mask & alive & ~peers) != 0) continue;
    cw_release(warp, peers, votes & peers);
    moved = true;
  }
  // Lanes converge once no other can catch up. A spinning lane may be waiting for any of them.
  while (converging != 0 && (spinning != 0 || !moved)) {
    const uint together = cw_hindmost(warp, converging);
    converging &= ~together;
    cw_release(warp, together, together);
    moved = true;
  }
  // A mask may name lanes that never come. That is the kernel's fault, but it need not hang.
  if (!moved && spinning == 0 && exchanging != 0) {
    const uint peers = cw_peers(warp, exchanging);
    cw_release(warp, peers, votes & peers);
  }
  return (alive != 0) | (alive != at_barrier) << 8 | popcount(votes & at_barrier) << 16;
}

// Ends a round, and says whether any thread needs another.
CW_INLINE bool cw_schedule(cw_thread* thread, local cw_request* requests, local uint* totals) {
  local cw_request* own = requests + thread->index;
  if (thread->is_running) *own = thread->request;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (thread->index % 32 == 0) {
    const uint size = min((uint)get_local_size(0) - thread->index, 32u);
    atomic_add(totals + thread->round % 2, cw_serve_warp(own, size));
    if (thread->index == 0) totals[(thread->round + 1) % 2] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint total = totals[thread->round++ % 2];
  const bool passes_barrier = own->wait == CW_AT_BARRIER && (total & 0xff00) == 0;
  thread->is_running = passes_barrier || own->wait == CW_READY;
  thread->answer = passes_barrier ? total >> 16 : own->mask;
  thread->request.wait = CW_FINISHED;
  return (total & 0xff) != 0;
}
