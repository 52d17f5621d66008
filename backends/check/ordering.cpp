// Which earlier accesses of a launch the running thread is ordered after.
#include "backends/check/ordering.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace crosswarp::backend::check {
namespace {

/// Stands for all threads of a block.
constexpr std::uint32_t whole_block = 1U << 16;

}  // namespace

std::uint64_t Ordering::key(std::uint32_t block, std::uint32_t thread, Reach reach) {
  return std::uint64_t{block} << 32 | thread << 2 | static_cast<std::uint32_t>(reach);
}

void Ordering::merge(Knowledge& into, const Knowledge& from) {
  for (const auto& [log, length] : from) into[log] = std::max(into[log], length);
}

void Ordering::start_block(std::uint32_t block, std::uint32_t threads) {
  block_ = block;
  time_ = barrier_time_ = shared_barrier_time_ = global_barrier_time_ = 0;
  has_fenced_ = false;
  fenced_before_barrier_.clear();
  known_to_block_.clear();
  threads_.assign(threads, {});
}

void Ordering::switch_to(std::uint32_t thread) {
  thread_ = thread;
  ++time_;
}

void Ordering::pass_barrier(unsigned flags) {
  // A fence before the barrier makes up for a flag.
  const auto has_fenced = [&](const ThreadOrder& thread) {
    return thread.block_fence > barrier_time_;
  };
  if ((flags & fences_shared) != 0 || std::ranges::any_of(threads_, has_fenced))
    shared_barrier_time_ = time_ + 1;
  if ((flags & fences_global) != 0 || has_fenced_) global_barrier_time_ = time_ + 1;
  barrier_time_ = ++time_;
  if (std::exchange(has_fenced_, false)) {
    const auto cover = [&](std::uint32_t thread, std::uint32_t time) {
      if (time != 0)
        fenced_before_barrier_[thread] = std::max(fenced_before_barrier_[thread], time);
    };
    for (std::uint32_t index = 0; index < threads_.size(); ++index) {
      const ThreadOrder& thread = threads_[index];
      if (thread.device_fence == 0) continue;
      cover(index, thread.device_fence);
      cover(whole_block, thread.barrier_before_fence);
      for (std::uint32_t lane = 0; lane < warp_size; ++lane)
        cover(index - index % warp_size + lane, thread.seen[lane]);
    }
  }
  if (logs_.empty()) return;
  for (ThreadOrder& thread : threads_) {
    merge(known_to_block_, thread.known);
    thread.known.clear();
  }
}

void Ordering::synchronise_lanes(std::uint32_t warp, std::uint32_t lanes) {
  const auto for_each_lane = [&](auto visit) {
    for (std::uint32_t rest = lanes; rest != 0; rest &= rest - 1) {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(rest));
      visit(lane, threads_[warp * warp_size + lane]);
    }
  };
  ++time_;
  ThreadOrder all;
  for_each_lane([&](std::uint32_t lane, const ThreadOrder& thread) {
    for (std::uint32_t other = 0; other < warp_size; ++other)
      all.seen[other] = std::max(all.seen[other], thread.seen[other]);
    all.seen[lane] = time_;
    merge(all.known, thread.known);
  });
  for_each_lane([&](std::uint32_t, ThreadOrder& thread) {
    thread.seen = all.seen;
    thread.known = all.known;
  });
}

void Ordering::fence(bool reaches_other_blocks) {
  ThreadOrder& self = threads_[thread_];
  self.block_fence = ++time_;
  if (!reaches_other_blocks) return;
  self.device_fence = time_;
  self.barrier_before_fence = barrier_time_;
  has_fenced_ = true;
}

void Ordering::acquire(const void* address) {
  if (logs_.empty()) return;
  if (const auto found = logs_.find(address); found != logs_.end())
    threads_[thread_].known[&found->second] = found->second.length;
}

void Ordering::release(const void* address) {
  const ThreadOrder& self = threads_[thread_];
  if (self.block_fence == 0 && fenced_before_barrier_.empty()) return;
  Log& log = logs_[address];
  const auto note = [&](std::vector<Released>& entries, std::size_t time) {
    if (entries.empty() || entries.back().time < time) entries.push_back({log.length, time});
  };
  const auto add = [&](std::uint32_t thread, std::uint32_t time, Reach reach) {
    if (time != 0) note(log.accesses[key(block_, thread, reach)], time);
  };
  add(thread_, time_ + 1, Reach::same_address);
  add(thread_, self.block_fence, Reach::block);
  add(thread_, self.device_fence, Reach::device);
  add(whole_block, self.barrier_before_fence, Reach::device);
  if (const std::pair barrier(block_, barrier_time_);
      std::exchange(log.barrier, barrier) != barrier) {
    for (const auto& [thread, time] : fenced_before_barrier_) add(thread, time, Reach::device);
  }
  const Reach reach = self.device_fence != 0 ? Reach::device : Reach::block;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane)
    add(thread_ - thread_ % warp_size + lane, self.seen[lane], reach);
  for (const Knowledge* known : std::array<const Knowledge*, 2>{&self.known, &known_to_block_}) {
    for (const auto& [other, length] : *known) {
      if (other != &log) note(log.inherited[other], length);
    }
  }
  ++log.length;
  ++time_;
}

std::size_t Ordering::time_within(const std::vector<Released>& entries, std::size_t length) {
  const auto end = std::ranges::lower_bound(entries, length, {}, &Released::entry);
  return end == entries.begin() ? 0 : std::prev(end)->time;
}

bool Ordering::covers(const Log& log, std::size_t length, std::uint64_t key, std::uint32_t time) {
  const auto found = log.accesses.find(key);
  return found != log.accesses.end() && time < time_within(found->second, length);
}

bool Ordering::has_acquired_write(const Access& write, const void* address) const {
  const auto found = logs_.find(address);
  if (found == logs_.end()) return false;
  std::size_t length = 0;
  for (const Knowledge* known : {&threads_[thread_].known, &known_to_block_}) {
    if (const auto entry = known->find(&found->second); entry != known->end())
      length = std::max(length, entry->second);
  }
  return covers(found->second, length, key(write.block, write.thread, Reach::same_address),
                write.time);
}

bool Ordering::has_acquired(const Access& earlier) const {
  std::vector<std::pair<const Log*, std::size_t>> pending(known_to_block_.begin(),
                                                          known_to_block_.end());
  pending.insert(pending.end(), threads_[thread_].known.begin(), threads_[thread_].known.end());
  Knowledge searched;
  while (!pending.empty()) {
    const auto [log, length] = pending.back();
    pending.pop_back();
    if (searched[log] >= length) continue;
    searched[log] = length;
    const auto has = [&](std::uint32_t thread, Reach reach) {
      return covers(*log, length, key(earlier.block, thread, reach), earlier.time);
    };
    if (has(earlier.thread, Reach::device) || has(whole_block, Reach::device) ||
        (earlier.block == block_ && has(earlier.thread, Reach::block))) {
      return true;
    }
    for (const auto& [other, entries] : log->inherited)
      pending.emplace_back(other, time_within(entries, length));
  }
  return false;
}

}  // namespace crosswarp::backend::check
