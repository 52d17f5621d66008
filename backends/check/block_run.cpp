// Runs the threads of a launch one at a time, and watches where they meet.
#include "backends/check/block_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstring>
#include <map>

#include "backends/check/access_check.hpp"
#include "backends/check/program.hpp"
#include "backends/check/shuffle_taints.hpp"
#include "backends/check/standstill.hpp"
#include "backends/cpu/memory.hpp"
#include "backends/cpu/threads.hpp"
#include "core/checker_notices.hpp"
#include "core/loose_warp.hpp"

namespace crosswarp::backend::check {
namespace {

using protocol::Notice;
using protocol::Wait;
using SiteKind = protocol::CheckedSite::Kind;

constexpr std::uint32_t no_site = ~0U;
/// A loop that reads zeros in place of what lies outside its array may never end.
constexpr std::uint64_t most_refusals = 1 << 20;

std::uint32_t lowest(std::uint32_t lanes) {
  return static_cast<std::uint32_t>(std::countr_zero(lanes));
}

class BlockRun : protocol::CheckedLaunch {
 public:
  BlockRun(const Launch& launch, const Heap& heap, Findings& findings)
      : kernel_(static_cast<const CheckedKernel&>(launch.kernel)),
        table_(kernel_.table),
        findings_(findings),
        memory_(cpu::allocate_arena(kernel_.arena_bytes() + launch.shared_bytes)),
        arena_(static_cast<std::byte*>(memory_->native)),
        accesses_(table_, launch, heap, {arena_, kernel_.arena_bytes(), launch.shared_bytes},
                  ordering_, findings),
        standstill_({arena_, kernel_.arena_bytes() + launch.shared_bytes}),
        trails_(launch.block.volume()) {
    for (const Argument& argument : launch.arguments) {
      const std::size_t first = packed_.size();
      packed_.resize(first + (argument.size + sizeof(Chunk) - 1) / sizeof(Chunk));
      std::memcpy(&packed_[first], argument.bytes, argument.size);
    }
    common = {packed_.data(),
              {launch.grid.x, launch.grid.y, launch.grid.z},
              {launch.block.x, launch.block.y, launch.block.z}};
    check = on_site;
  }

  /// Gives false if the launch had to be given up.
  bool run(std::uint32_t number) {
    block_ = number;
    const auto threads = static_cast<std::uint32_t>(trails_.size());
    ordering_.start_block(number, threads);
    accesses_.start_block();
    standstill_.start_block();
    skips_.clear();
    votes() = {};
    for (std::uint32_t index = 0; index < threads; ++index) {
      thread(index) = {};
      trails_[index] = {};
    }
    // Nothing between here and the jump has a destructor.
    if (setjmp(way_out_) != 0) {
      if (failure_) std::rethrow_exception(failure_);
      return false;
    }
    for (bool unfinished = true; unfinished;) {
      unfinished = false;
      for (warp_ = 0; warp_ * warp_size < threads; ++warp_)
        unfinished |= protocol::LooseWarp(WarpThreads{*this}).run();
      if (!unfinished) unfinished = pass_barrier();
      if (unfinished && standstill_.is_reached()) return report_standstill(), false;
    }
    return true;
  }

 private:
  struct alignas(protocol::cpu_argument_alignment) Chunk {
    std::array<std::byte, protocol::cpu_argument_alignment> bytes;
  };

  /// The sites that a thread has passed last, since it last met others.
  struct Trail {
    std::uint32_t meeting = no_site;
    std::uint32_t access = no_site;
    std::uint32_t work =
        no_site;  ///< An access or a branch, outside the destructors at a scope's end.
    // The rest is what the notices have said.
    unsigned barrier_flags = fences_all;
    std::uint64_t barrier_rounds = 0;
    bool is_in_cleanup = false;
    bool has_block_scope = false;
  };

  /// The first thread that went round the `if` that holds a barrier.
  struct Skip {
    std::uint32_t thread;
    bool is_error;
  };

  /// The threads of the warp whose turn it is.
  struct WarpThreads {
    BlockRun& run;

    std::uint32_t lanes() const {
      const std::size_t count = run.trails_.size() - run.index_of(0);
      return count < warp_size ? (1U << count) - 1 : ~0U;
    }
    protocol::Thread& thread(std::uint32_t number) const { return run.lane(number); }
    void step(std::uint32_t number) const { run.step(number); }
    void meet(std::uint32_t group) const {
      const bool is_right = run.check_mask(group);
      if (thread(lowest(group)).wait == Wait::shuffle) run.shuffle_taints(group, is_right);
      if (thread(lowest(group)).wait == Wait::warp_sync)
        run.ordering_.synchronise_lanes(run.warp_, group);
    }
  };

  static void* on_site(protocol::CheckedLaunch* launch, void* address, const void* base,
                       std::uint32_t object, std::uint32_t site) noexcept {
    auto& self = static_cast<BlockRun&>(*launch);
    try {
      if (protocol::is_notice(object)) {
        return std::bit_cast<void*>(self.take_notice(static_cast<Notice>(object),
                                                     std::bit_cast<std::uint64_t>(address),
                                                     std::bit_cast<std::uint64_t>(base), site));
      }
      if (void* place = self.pass_site(address, base, object, site); self.refusals_ < most_refusals)
        return place;
      self.findings_.add(Fault::runaway, site, site, [&] {
        return fmt::format(
            "the launch was stopped, since {} went on accessing memory out of bounds",
            self.spell(self.running_));
      });
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    std::longjmp(self.way_out_, 1);
  }

  /// A notice may come between a store's site and the store, so it settles nothing.
  std::uint64_t take_notice(Notice notice, std::uint64_t first, std::uint64_t second,
                            std::uint32_t site) {
    Trail& trail = trails_[running_];
    const auto word = static_cast<std::uint32_t>(first);
    switch (notice) {
      case Notice::subscript:
        accesses_.note_subscript(running_, static_cast<std::int64_t>(first), second);
        break;
      case Notice::block_scope: trail.has_block_scope = word != 0; break;
      case Notice::cleanup: trail.is_in_cleanup = word != 0; break;
      case Notice::barrier_flags: trail.barrier_flags = word; break;
      case Notice::barrier_rounds: trail.barrier_rounds = first; break;
      case Notice::barrier_skipped: skips_.try_emplace(site, Skip{running_, word != 0}); break;
      case Notice::taint_sent: taints_.send(running_, word); break;
      case Notice::taint_received: return taints_.received(running_);
      case Notice::taint_used:
        if (word != 0) ShuffleTaints::report_use(word, ordering_.now(site), findings_);
        break;
    }
    return 0;
  }

  void* pass_site(void* address, const void* base, std::uint32_t object, std::uint32_t number) {
    accesses_.settle();
    const protocol::CheckedSite& site = table_.sites[number];
    Trail& trail = trails_[running_];
    if (site.kind == SiteKind::meeting) trail.meeting = number;
    if (site.kind == SiteKind::fence || site.kind == SiteKind::block_fence)
      ordering_.fence(site.kind == SiteKind::fence);
    if ((site.kind == SiteKind::branch || site.kind == SiteKind::access) && !trail.is_in_cleanup)
      trail.work = number;
    if (site.kind != SiteKind::access) return nullptr;

    trail.access = number;
    if (trail.has_block_scope) accesses_.note_block_scope(number);
    if (accesses_.allows(static_cast<std::byte*>(address), static_cast<const std::byte*>(base),
                         object, number)) {
      if (site.writes) standstill_.note_store(static_cast<std::byte*>(address), site.bytes);
      return address;
    }
    ++refusals_;
    std::size_t room = std::size_t{site.bytes} + site.alignment;
    spare_.assign(room, {});
    void* start = spare_.data();
    return std::align(site.alignment, site.bytes, start, room);
  }

  protocol::Votes& votes() const { return *reinterpret_cast<protocol::Votes*>(arena_); }
  protocol::Thread& thread(std::uint32_t index) const {
    return *reinterpret_cast<protocol::Thread*>(arena_ + table_.contexts_offset +
                                                index * table_.context_bytes);
  }
  std::uint32_t index_of(std::uint32_t lane) const { return warp_ * warp_size + lane; }
  protocol::Thread& lane(std::uint32_t number) const { return thread(index_of(number)); }
  std::string spell(std::uint32_t index) const { return findings_.spell_thread(block_, index); }

  void step(std::uint32_t number) {
    running_ = index_of(number);
    refusals_ = 0;
    trails_[running_] = {};
    ordering_.switch_to(running_);
    const std::uint32_t row = block_ / common.grid[0];
    kernel_.step()(this, common.arguments, arena_, arena_ + kernel_.arena_bytes(), &lane(number),
                   block_ % common.grid[0], row % common.grid[1], row / common.grid[1], warp_,
                   number);
    accesses_.settle();
  }

  /// Whether a thread that has finished went round a meeting, rather than returning before it.
  bool went_round(std::uint32_t index, std::uint32_t meeting) const {
    if (thread(index).wait != Wait::finished || trails_[index].work == no_site) return false;
    const std::vector<std::uint32_t>& runs = table_.sites[meeting].later_runs;
    return (std::ranges::upper_bound(runs, trails_[index].work) - runs.begin()) % 2 == 1;
  }

  std::string spell_whereabouts(std::uint32_t index) const {
    const Trail& trail = trails_[index];
    if (thread(index).wait == Wait::finished) return "went on to " + findings_.place_of(trail.work);
    return trail.meeting == no_site ? "waits elsewhere"
                                    : "waits at " + findings_.place_of(trail.meeting);
  }

  /// Blames a thread that polls, or else any that is still at work.
  void report_standstill() {
    std::uint32_t blamed = 0;
    std::uint32_t site = no_site;
    for (std::uint32_t index = 0; index < trails_.size(); ++index) {
      const Trail& trail = trails_[index];
      const std::uint32_t last = trail.access != no_site ? trail.access : trail.meeting;
      const bool polls = thread(index).wait == Wait::turn;
      if (last == no_site || thread(index).wait == Wait::finished || (site != no_site && !polls))
        continue;
      blamed = index;
      site = last;
      if (polls) break;
    }
    findings_.add(Fault::runaway, site, site, [&] {
      const bool has_later_blocks =
          block_ + 1 < std::uint64_t{common.grid[0]} * common.grid[1] * common.grid[2];
      return fmt::format(
          "endless wait: {} waits for a change that nothing in its block makes{}", spell(blamed),
          has_later_blocks ? ", and a later block need not start before it ends" : "");
    });
  }

  void check_barrier(std::uint32_t first) {
    const std::uint32_t site = trails_[first].meeting;
    if (site == no_site) return;
    const auto report = [&](Fault fault, std::uint32_t index, std::string_view deed) {
      findings_.add(fault, site, site, [&] {
        return fmt::format("{}divergent barrier: {} waits here, but {} {}",
                           fault == Fault::barrier ? "" : "warning: ", spell(first), spell(index),
                           deed);
      });
    };
    for (std::uint32_t index = 0; index < trails_.size(); ++index) {
      const bool waits = thread(index).wait == Wait::barrier;
      if (waits ? trails_[index].meeting != site : went_round(index, site))
        return report(Fault::barrier, index, spell_whereabouts(index));
      if (waits && trails_[index].barrier_rounds != trails_[first].barrier_rounds)
        return report(Fault::barrier, index, "does so in another round of a loop");
    }
    if (const auto skip = skips_.find(site); skip != skips_.end()) {
      report(skip->second.is_error ? Fault::barrier : Fault::skipped_barrier, skip->second.thread,
             "went round it to the kernel's end");
    }
  }

  /// Returns whether any thread was at a barrier.
  bool pass_barrier() {
    const auto threads = static_cast<std::uint32_t>(trails_.size());
    std::uint32_t first = 0;
    while (first < threads && thread(first).wait != Wait::barrier) ++first;
    if (first == threads) return false;
    check_barrier(first);
    for (std::uint32_t index = 0; index < threads; ++index) {
      if (thread(index).wait == Wait::barrier) thread(index).wait = Wait::none;
    }
    votes() = {.counted = votes().counting, .counting = 0};
    ordering_.pass_barrier(trails_[first].barrier_flags);
    return true;
  }

  /// What follows from a mask that has been reported is no news.
  void shuffle_taints(std::uint32_t group, bool is_mask_right) {
    for (std::uint32_t rest = group; rest != 0; rest &= rest - 1) {
      const std::uint32_t index = index_of(lowest(rest));
      const protocol::Thread& self = thread(index);
      const std::uint32_t site = trails_[index].meeting;
      taints_.receive(index, self.operands[2] % warp_size,
                      is_mask_right && site != no_site ? group & self.operands[0] : ~0U, site);
    }
    taints_.finish(index_of(0), group);
  }

  /// Gives false if it has reported the mask.
  bool check_mask(std::uint32_t group) {
    const std::uint32_t first = index_of(lowest(group));
    const std::uint32_t site = trails_[first].meeting;
    if (site == no_site || thread(first).wait == Wait::active_mask) return true;
    const auto report = [&](std::uint32_t index, auto complaint) {
      findings_.add(Fault::warp_mask, site, site, [&] {
        return fmt::format("wrong warp mask: {} gives the mask {:#010x}, {}", spell(index),
                           thread(index).operands[0], complaint());
      });
      return false;
    };
    const std::uint32_t mask = thread(first).operands[0];
    for (std::uint32_t number = 0; number < warp_size && index_of(number) < trails_.size();
         ++number) {
      const std::uint32_t index = index_of(number);
      const std::uint32_t own_mask = thread(index).operands[0];
      const bool is_here = (group >> number & 1) != 0;
      const bool is_named = (mask >> number & 1) != 0;
      if (is_here && (own_mask >> number & 1) == 0)
        return report(index,
                      [&] { return fmt::format("which leaves out its own lane, {}", number); });
      if (is_here && is_named && own_mask != mask)
        return report(first,
                      [&] { return fmt::format("but lane {} gives {:#010x}", number, own_mask); });
      if (!is_here && is_named && (thread(index).wait != Wait::finished || went_round(index, site)))
        return report(
            first, [&] { return fmt::format("but lane {} {}", number, spell_whereabouts(index)); });
    }
    return true;
  }

  const CheckedKernel& kernel_;
  const protocol::CheckTable& table_;
  Findings& findings_;
  std::unique_ptr<Memory> memory_;
  std::byte* arena_;
  Ordering ordering_;
  AccessCheck accesses_;
  Standstill standstill_;
  ShuffleTaints taints_;
  std::map<std::uint32_t, Skip> skips_;  ///< By the barrier's site.
  std::vector<Chunk> packed_;
  std::vector<Trail> trails_;
  std::vector<std::byte> spare_;  ///< Takes the place of memory that may not be touched.
  std::uint32_t block_ = 0;
  std::uint32_t warp_ = 0;
  std::uint32_t running_ = 0;
  std::uint64_t refusals_ = 0;
  std::jmp_buf way_out_{};
  std::exception_ptr failure_;
};

}  // namespace

Findings run_checked(const Launch& launch, const Heap& heap) {
  constexpr std::uint64_t most_blocks = std::uint64_t{1} << 32;
  if (launch.grid.volume() > most_blocks)
    throw Error(ErrorCode::limit_exceeded,
                "the check device takes at most 2^32 blocks in a launch");
  const cpu::DefaultFloatingPoint environment;
  Findings findings(static_cast<const CheckedKernel&>(launch.kernel).table, launch.grid,
                    launch.block);
  BlockRun blocks(launch, heap, findings);
  for (std::uint64_t number = 0; number < launch.grid.volume() && blocks.run(number);) ++number;
  return findings;
}

}  // namespace crosswarp::backend::check
