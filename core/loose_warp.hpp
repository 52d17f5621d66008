// The order in which a warp's threads run one at a time, and how they meet at warp operations.
//
// The CPU target's thread-at-a-time executor and the `check` device both follow it, so the checker
// sees what the executor does. The former links it into kernels, where there is no library to call.
#pragma once

#include <cstdint>

#include "core/compiler_protocol.hpp"

namespace crosswarp::protocol {

/// `Threads` is a view of one warp, with these methods:
///
///   lanes()         the mask of the lanes that the block has
///   thread(lane)    that lane's Thread
///   step(lane)      runs it until it has finished or must wait
///   meet(group)     is told of the lanes that are about to do one operation together
template <typename Threads>
class LooseWarp {
 public:
  explicit LooseWarp(Threads threads) : threads_(threads) {}

  /// Runs until no thread can go on. Returns whether one of them wants another turn.
  bool run() const {
    resume(lanes_with(Wait::turn));
    do {
      for (std::uint32_t lanes = lanes_with(Wait::none); lanes != 0; lanes &= lanes - 1) {
        lowest(lanes).wait = Wait::finished;
        threads_.step(__builtin_ctz(lanes));
      }
    } while (release_complete_groups() || release_earliest_group());
    return lanes_with(Wait::turn) != 0;
  }

  /// Returns whether any thread was at the barrier.
  bool pass_barrier() const {
    const std::uint32_t lanes = lanes_with(Wait::barrier);
    resume(lanes);
    return lanes != 0;
  }

 private:
  Thread& lowest(std::uint32_t lanes) const { return threads_.thread(__builtin_ctz(lanes)); }

  std::uint32_t select(std::uint32_t lanes, auto test) const {
    std::uint32_t chosen = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      if (test(lowest(lanes))) chosen |= lanes & -lanes;
    }
    return chosen;
  }

  std::uint32_t lanes_with(Wait wait) const {
    return select(threads_.lanes(), [=](const Thread& other) { return other.wait == wait; });
  }

  void resume(std::uint32_t lanes) const {
    for (; lanes != 0; lanes &= lanes - 1) lowest(lanes).wait = Wait::none;
  }

  [[gnu::noinline]] void release(std::uint32_t group) const {
    threads_.meet(group);
    const std::uint32_t votes =
        select(group, [](const Thread& other) { return other.operands[1] != 0; });
    for (std::uint32_t lanes = group; lanes != 0; lanes &= lanes - 1) {
      Thread& self = lowest(lanes);
      if (self.wait == Wait::shuffle) {
        const std::uint32_t source = self.operands[2] % 32;
        self.result = ((group >> source & 1) != 0 ? threads_.thread(source) : self).operands[1];
      } else {
        self.result = self.wait == Wait::ballot ? votes & self.operands[0] : group;
      }
      self.wait = Wait::none;
    }
  }

  /// Lets go of each operation at which all live lanes of its mask have arrived.
  bool release_complete_groups() const {
    const std::uint32_t live = threads_.lanes() & ~lanes_with(Wait::finished);
    std::uint32_t waiting = select(live, [](const Thread& other) {
      return other.wait >= Wait::warp_sync && other.wait != Wait::active_mask;
    });
    bool released = false;
    while (waiting != 0) {
      const Thread& first = lowest(waiting);
      const std::uint32_t group = select(waiting, [&](const Thread& other) {
        return other.wait == first.wait && other.operands[0] == first.operands[0];
      });
      waiting &= ~group;
      if ((first.operands[0] & live & ~group) != 0) continue;
      release(group);
      released = true;
    }
    return released;
  }

  /// When nothing else moves, the lanes at the earliest operation are the ones that run together.
  /// That defines the active mask, and gets past masks that name lanes which will never come.
  bool release_earliest_group() const {
    const Wait least = lanes_with(Wait::turn) != 0 ? Wait::active_mask : Wait::warp_sync;
    const std::uint32_t waiting =
        select(threads_.lanes(), [=](const Thread& other) { return other.wait >= least; });
    if (waiting == 0) return false;
    std::uint32_t earliest = ~0U;
    for (std::uint32_t lanes = waiting; lanes != 0; lanes &= lanes - 1) {
      if (lowest(lanes).resume < earliest) earliest = lowest(lanes).resume;
    }
    release(select(waiting, [=](const Thread& other) { return other.resume == earliest; }));
    return true;
  }

  Threads threads_;
};

}  // namespace crosswarp::protocol
