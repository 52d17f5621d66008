// The loops that take a worker through its blocks, and through each block's warps or threads.
//
// This file is not part of crosswarp-cc's own code. The build turns it into bitcode, and each
// kernel is linked with one of its two entries, which then fold to what that kernel needs.
#include "compiler/targets/cpu/schedule.hpp"
#include "core/compiler_protocol.hpp"
#include "core/loose_warp.hpp"

using crosswarp::protocol::CpuLaunch;
using crosswarp::protocol::LooseWarp;
using std::uint32_t;
using std::uint64_t;
using namespace crosswarp::compiler::cpu;

extern "C" {
extern const Plan cw_plan;
uint64_t cw_step_warp(const CpuLaunch* launch, const void* arguments, char* arena,
                      char* dynamic_shared, char* context, uint32_t x, uint32_t y, uint32_t z,
                      uint32_t warp, uint32_t lanes, uint32_t piece);
/// Calls cw_sweep, in a copy that holds only that piece.
void cw_sweep_piece(void* sweep, uint32_t piece);
void cw_step_thread(const CpuLaunch* launch, const void* arguments, char* arena,
                    char* dynamic_shared, char* context, uint32_t x, uint32_t y, uint32_t z,
                    uint32_t warp, uint32_t lane);
}

namespace {

struct Block {
  const CpuLaunch* launch;
  const void* arguments;
  char* arena;
  uint32_t threads;
  uint32_t x, y, z;

  uint32_t warps() const { return (threads + 31) / 32; }
  uint32_t lanes_of(uint32_t warp) const {
    return threads % 32 != 0 && warp == threads / 32 ? (1U << threads % 32) - 1 : ~0U;
  }
  char* context(uint32_t index) const {
    return arena + cw_plan.contexts_offset + index * cw_plan.context_bytes;
  }
  template <auto function>
  auto step(char* context, auto... rest) const {
    return function(launch, arguments, arena, arena + cw_plan.arena_bytes, context, x, y, z,
                    rest...);
  }
  void pass_barrier() const {
    if (cw_plan.counts_votes == 0) return;
    auto* votes = reinterpret_cast<Votes*>(arena);
    *votes = {.counted = votes->counting, .counting = 0};
  }
};

Block block_at(const CpuLaunch* launch, uint64_t index, char* arena) {
  const uint32_t width = launch->grid[0];
  const uint32_t height = launch->grid[1];
  const uint32_t launched = launch->block[0] * launch->block[1] * launch->block[2];
  return {launch,
          launch->arguments,
          arena,
          cw_plan.threads != 0 ? static_cast<uint32_t>(cw_plan.threads) : launched,
          static_cast<uint32_t>(index % width),
          static_cast<uint32_t>(index / width % height),
          static_cast<uint32_t>(index / width / height)};
}

template <typename Run>
void for_each_block(const CpuLaunch* launch, uint64_t first, uint64_t last, char* arena, Run run) {
  const uint32_t width = launch->grid[0];
  const uint32_t height = launch->grid[1];
  Block block = block_at(launch, first, arena);
  for (uint64_t index = first; index < last; ++index) {
    if (cw_plan.counts_votes != 0) *reinterpret_cast<Votes*>(arena) = {};
    run(block);
    if (++block.x < width) continue;
    block.x = 0;
    if (++block.y < height) continue;
    block.y = 0;
    ++block.z;
  }
}

/// A stencil's rows stay in the cache for this many blocks.
constexpr uint64_t longest_sweep = 256;

/// For warps that have nothing to do with the rest of their block.
void sweep_rows(const CpuLaunch* launch, uint64_t first, uint64_t last, char* arena) {
  while (first < last) {
    Block block = block_at(launch, first, arena);
    uint64_t count = launch->grid[0] - block.x;
    if (count > last - first) count = last - first;
    if (count > longest_sweep) count = longest_sweep;
    const uint32_t start = block.x;
#pragma nounroll
    for (uint32_t warp = 0; warp < block.warps(); ++warp) {
      for (block.x = start; block.x != start + static_cast<uint32_t>(count); ++block.x)
        block.step<cw_step_warp>(nullptr, warp, block.lanes_of(warp), 0);
    }
    first += count;
  }
}

/// One run of one piece, by the warps that are at it.
struct Sweep {
  const Block& block;
  uint32_t group;    ///< A bit for each of those warps.
  uint32_t* lanes;   ///< Each warp's live lanes.
  uint32_t* pieces;  ///< Where each warp goes on; zero once it has finished.
  /// The bits that some, and that all, of the group's next pieces have.
  uint32_t some = 0;
  uint32_t all = ~0U;
};

/// The warps among `warps` whose next piece passes a test.
uint32_t select_warps(uint32_t warps, const uint32_t* pieces, auto test) {
  uint32_t chosen = 0;
  for (; warps != 0; warps &= warps - 1) {
    if (test(pieces[__builtin_ctz(warps)])) chosen |= warps & -warps;
  }
  return chosen;
}

void run_warps(const Block& block) {
  if (cw_plan.cuts == 0) {
#pragma nounroll
    for (uint32_t warp = 0; warp < block.warps(); ++warp) {
      block.step<cw_step_warp>(nullptr, warp, block.lanes_of(warp), 0);
    }
    return;
  }
  uint32_t lanes[32];
  uint32_t pieces[32];
  for (uint32_t warp = 0; warp < block.warps(); ++warp) lanes[warp] = block.lanes_of(warp);
  uint32_t alive = ~0U >> (32 - block.warps());
  uint32_t ready = alive;  // Not waiting at a barrier.
  uint32_t group = alive;
  for (uint32_t piece = 0;;) {
    Sweep sweep{block, group, lanes, pieces};
    cw_sweep_piece(&sweep, piece);
    if (group == alive && sweep.some == sweep.all) [[likely]] {
      piece = sweep.all;
      if (piece == 0) return;
      if (piece <= cw_plan.barriers) block.pass_barrier();
      continue;
    }
    alive &= ~select_warps(group, pieces, [](uint32_t next) { return next == 0; });
    if (alive == 0) return;
    ready &= ~select_warps(group, pieces, [](uint32_t next) { return next <= cw_plan.barriers; });
    if (ready == 0) {
      block.pass_barrier();
      ready = alive;
    }
    piece = pieces[__builtin_ctz(ready)];
    group = select_warps(ready, pieces, [=](uint32_t next) { return next == piece; });
  }
}

struct WarpThreads {
  const Block& block;
  uint32_t warp;

  uint32_t lanes() const { return block.lanes_of(warp); }
  Thread& thread(uint32_t lane) const {
    return *reinterpret_cast<Thread*>(block.context(32 * warp + lane));
  }
  void step(uint32_t lane) const {
    block.step<cw_step_thread>(block.context(32 * warp + lane), warp, lane);
  }
  void meet(uint32_t /*group*/) const {}
};

void run_threads(const Block& block) {
  if (cw_plan.cuts == 0) {
#pragma clang loop unroll(disable) vectorize(disable)
    for (uint32_t index = 0; index < block.threads; ++index) {
      block.step<cw_step_thread>(nullptr, index / 32, index % 32);
    }
    return;
  }
  for (uint32_t index = 0; index < block.threads; ++index) {
    *reinterpret_cast<Thread*>(block.context(index)) = {};
  }
  for (bool unfinished = true; unfinished;) {
    unfinished = false;
    for (uint32_t warp = 0; warp < block.warps(); ++warp)
      unfinished |= LooseWarp(WarpThreads{block, warp}).run();
    if (unfinished) continue;
    block.pass_barrier();
    for (uint32_t warp = 0; warp < block.warps(); ++warp) {
      unfinished |= LooseWarp(WarpThreads{block, warp}).pass_barrier();
    }
  }
}

}  // namespace

extern "C" void cw_sweep(Sweep& sweep, uint32_t piece) {
  const Block& block = sweep.block;
  for (uint32_t warp = 0; warp < block.warps(); ++warp) {
    if ((sweep.group >> warp & 1) == 0) continue;
    const uint64_t stop =
        block.step<cw_step_warp>(block.context(warp), warp, sweep.lanes[warp], piece);
    const auto next = static_cast<uint32_t>(stop >> 32);
    sweep.lanes[warp] = static_cast<uint32_t>(stop);
    sweep.pieces[warp] = next;
    sweep.some |= next;
    sweep.all &= next;
  }
}

extern "C" void cw_run_warps(const CpuLaunch* __restrict launch, uint64_t first, uint64_t last,
                             char* __restrict arena) {
  if (cw_plan.sweeps_rows != 0) return sweep_rows(launch, first, last, arena);
  for_each_block(launch, first, last, arena, [](const Block& block) { run_warps(block); });
}

extern "C" void cw_run_threads(const CpuLaunch* __restrict launch, uint64_t first, uint64_t last,
                               char* __restrict arena) {
  for_each_block(launch, first, last, arena, [](const Block& block) { run_threads(block); });
}
