// Handing tasks to threads. One lock guards all the bookkeeping; items are claimed without it.
#include "backends/cpu/scheduler.hpp"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "backends/cpu/memory.hpp"
#include "backends/cpu/threads.hpp"

namespace crosswarp::backend::cpu {
namespace {

using namespace std::chrono_literals;

/// Waking a thread takes about this long, so spinning for longer cannot pay.
constexpr Clock::duration idle_patience = 50us;
/// The submitter usually waits next, and then helps: the last seat is kept for it this long.
constexpr Clock::duration helper_grace = 2us;
/// About what each thread adds to a task's time by joining and leaving it.
constexpr Clock::duration cost_of_a_thread = 1us;

}  // namespace

Task& Stream::draft() {
  if (drafts_.empty()) drafts_.emplace_back();
  Task& task = drafts_.front();
  task.items = 0;
  task.arena_bytes = 0;
  task.brief_items = nullptr;
  return task;
}

void Stream::divide(std::uint64_t first, std::uint64_t last) {
  const std::uint64_t items = last - first;
  range_count_ = static_cast<unsigned>(std::min<std::uint64_t>(ranges_.size(), items));
  const std::uint64_t share = items / range_count_;
  least_chunk_ = ranges_.size() == 1 ? items : std::max<std::uint64_t>(share / 64, 1);
  std::uint64_t start = first;
  for (unsigned index = 0; index < range_count_; ++index) {
    ranges_[index].next.store(start, std::memory_order_relaxed);
    start += share + (index < items % range_count_ ? 1 : 0);
    ranges_[index].end = start;
  }
}

/// Chunks grow, but stay small enough that a task which turns out long loses little.
std::uint64_t Stream::run_alone(const Task& task, void* arena, Clock::duration allowance) {
  const DefaultFloatingPoint environment;
  const std::uint64_t largest_chunk = task.items / (2 * ranges_.size()) + 1;
  const Clock::time_point deadline = Clock::now() + allowance;
  std::uint64_t first = 0;
  do {
    const std::uint64_t last = std::min(first + std::min(first + 1, largest_chunk), task.items);
    task.run(task.payload.data(), first, last, arena);
    first = last;
  } while (first < task.items && Clock::now() < deadline);
  return task.items - first;
}

/// Chunks shrink as a range runs out, so long runs of neighbours come first and all end together.
Clock::duration Stream::run_items(const Task& task, unsigned seat, void* arena) {
  const DefaultFloatingPoint environment;
  Clock::duration busy{};
  for (unsigned step = 0; step < range_count_; ++step) {
    Range& range = ranges_[(seat + step) % range_count_];
    std::uint64_t first = range.next.load(std::memory_order_relaxed);
    while (first < range.end) {
      const std::uint64_t left = range.end - first;
      const std::uint64_t last = first + std::min(std::max(left / 8, least_chunk_), left);
      if (!range.next.compare_exchange_weak(first, last, std::memory_order_relaxed)) continue;
      const Clock::time_point start = Clock::now();
      task.run(task.payload.data(), first, last, arena);
      busy += Clock::now() - start;
      first = range.next.load(std::memory_order_relaxed);
    }
  }
  return busy;
}

/// The lock is held for far less time than it takes to fall asleep on it.
Scheduler::Lock Scheduler::acquire() {
  for (int attempt = 0; attempt < 100; ++attempt) {
    if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    _mm_pause();
  }
  return Lock(mutex_);
}

std::shared_ptr<Stream> Scheduler::create_stream() {
  const Lock lock = acquire();
  for (; workers_ < threads(); ++workers_) {
    // Helpers favour seat 0. A thread that keeps its seat finds its data in its own cache.
    start_worker_thread([this, seat = (workers_ + 1) % threads()] { serve(seat); });
  }
  return std::make_shared<Stream>(threads());
}

void Scheduler::submit(Stream& stream) {
  const Lock lock = acquire();
  stream.tasks_.splice(stream.tasks_.end(), stream.drafts_, stream.drafts_.begin());
  stream.drafts_.splice(stream.drafts_.end(), stream.spent_);
  ++stream.submitted_;
  if (stream.tasks_.size() > 1) return;
  advance(stream);
  // One worker is enough to get going: it calls the others, and this thread need not pay for that.
  if (spinning_workers_ + waking_workers_ == 0) wake_workers(std::min(missing_workers(), 1U));
}

/// Starts the stream's first task that has anything to run.
void Scheduler::advance(Stream& stream) {
  while (!stream.tasks_.empty()) {
    const Task& task = stream.tasks_.front();
    if (task.after && !task.after->has_completed(task.after_count)) return held_.push_back(&stream);
    if (task.items != 0) {
      stream.busy_ = {};
      stream.is_alone_ = task.items > 1 && task.brief_items &&
                         task.items <= task.brief_items->load(std::memory_order_relaxed);
      if (!stream.is_alone_) stream.divide(0, task.items);
      return open_vacancies(stream, stream.is_alone_ ? 1 : stream.range_count_);
    }
    complete(stream);
  }
}

/// A stream's owner waits for it under the lock before letting go, so it outlives this call.
void Scheduler::complete(Stream& stream) {
  Task& task = stream.tasks_.front();
  if (task.stamp) *task.stamp = Clock::now();
  task.stamp = nullptr;
  task.after = nullptr;
  stream.spent_.splice(stream.spent_.end(), stream.tasks_, stream.tasks_.begin());
  const std::uint64_t count = stream.completed_.fetch_add(1, std::memory_order_release) + 1;
  if (count == stream.earliest_awaited_) {
    stream.earliest_awaited_ = 0;
    stream.progress_.notify_all();
  }
  if (held_.empty()) return;
  for (Stream* held : std::exchange(held_, {})) advance(*held);
}

void Scheduler::open_vacancies(Stream& stream, unsigned count) {
  stream.vacancies_ = count;
  hiring_.push_back(&stream);
  openings_.fetch_add(1, std::memory_order_relaxed);
}

void Scheduler::close_vacancies(Stream& stream) {
  stream.vacancies_ = 0;
  std::erase(hiring_, &stream);
}

/// How many more workers there are both vacancies and seats for.
unsigned Scheduler::missing_workers() const {
  unsigned vacancies = 0;
  unsigned helpers = 0;
  for (const Stream* stream : hiring_) {
    vacancies += stream->vacancies_;
    helpers += std::min(stream->spinning_helpers_, stream->vacancies_);
  }
  const unsigned wanted = std::min(vacancies, threads() - running_);
  const unsigned coming = helpers + spinning_workers_ + waking_workers_;
  return wanted > coming ? wanted - coming : 0;
}

void Scheduler::wake_workers(unsigned count) {
  count = std::min(count, sleeping_workers_);
  sleeping_workers_ -= count;
  waking_workers_ += count;
  if (count > 1 && sleeping_workers_ == 0) return work_.notify_all();
  for (; count > 0; --count) work_.notify_one();
}

template <typename Condition>
bool Scheduler::spin(Lock& lock, unsigned& spinners, Clock::duration patience,
                     Condition has_happened) {
  ++spinners;
  ++spinning_;
  lock.unlock();
  const Clock::time_point deadline = Clock::now() + patience;
  bool happened = has_happened();
  for (unsigned round = 1; !happened && (round % 16 != 0 || Clock::now() < deadline); ++round) {
    // The thread that this one waits for may have been put on the same core.
    round % 256 == 0 ? static_cast<void>(sched_yield()) : _mm_pause();
    happened = has_happened();
  }
  lock = acquire();
  --spinning_;
  --spinners;
  return happened;
}

/// Fills a vacancy of the stream's task from a free seat, and runs items until none is left.
void Scheduler::run(Lock& lock, Stream& stream, unsigned favourite_seat) {
  unsigned index = favourite_seat;
  while (seats_[index].taken) index = (index + 1) % threads();
  Seat& seat = seats_[index];
  seat.taken = true;
  ++running_;
  ++stream.runners_;
  if (--stream.vacancies_ == 0) close_vacancies(stream);
  const Task& task = stream.tasks_.front();

  if (missing_workers() == 1 && running_ + 1 == threads() && stream.helpers_ == 0) {
    unsigned uncounted = 0;
    spin(lock, uncounted, helper_grace, [] { return false; });
  }
  wake_workers(missing_workers());
  lock.unlock();

  const Clock::duration brief = cost_of_a_thread * std::min<std::uint64_t>(threads(), task.items);
  Clock::duration busy{};
  std::uint64_t left = 0;
  std::exception_ptr failure;
  try {
    if (seat.arena_bytes < task.arena_bytes || !seat.arena) {
      seat.arena = allocate_arena(task.arena_bytes);
      seat.arena_bytes = task.arena_bytes;
    }
    if (stream.is_alone_) {
      left = stream.run_alone(task, seat.arena->native, 2 * brief);
    } else {
      busy = stream.run_items(task, index, seat.arena->native);
    }
  } catch (...) {
    failure = std::current_exception();
  }

  lock = acquire();
  if (failure) stream.failure_ = failure;
  seat.taken = false;
  --running_;
  if (stream.vacancies_ != 0) close_vacancies(stream);
  stream.busy_ += busy;
  if (--stream.runners_ != 0) return;
  if (left != 0) {
    stream.is_alone_ = false;
    stream.busy_ = 2 * brief;
    stream.divide(task.items - left, task.items);
    return open_vacancies(stream, stream.range_count_);
  }
  if (task.brief_items)
    task.brief_items->store(stream.busy_ < brief ? task.items : 0, std::memory_order_relaxed);
  complete(stream);
  advance(stream);
}

void Scheduler::serve(unsigned favourite_seat) {
  Lock lock = acquire();
  const auto has_work = [&] { return !hiring_.empty() && running_ < threads(); };
  while (true) {
    if (has_work()) {
      run(lock, *hiring_.front(), favourite_seat);
      continue;
    }
    // One core is left to the application.
    if (running_ < threads() && running_ + spinning_ < cores_ && spinning_workers_ + 1 < cores_) {
      const std::uint64_t seen = openings_.load(std::memory_order_relaxed);
      const auto has_opened = [&] { return openings_.load(std::memory_order_relaxed) != seen; };
      if (spin(lock, spinning_workers_, idle_patience, has_opened) || has_work()) continue;
    }
    ++sleeping_workers_;
    work_.wait(lock, [&] { return waking_workers_ != 0; });
    --waking_workers_;
  }
}

/// Returns early if there is nothing to help with for a while.
void Scheduler::help_until(Lock& lock, Stream& stream, std::uint64_t count) {
  const auto can_help = [&] { return stream.vacancies_ != 0 && running_ < threads(); };
  ++stream.helpers_;
  while (!stream.has_completed(count)) {
    if (can_help()) {
      run(lock, stream, 0);
      continue;
    }
    if (running_ + spinning_ >= cores_) break;
    const std::uint64_t seen = openings_.load(std::memory_order_relaxed);
    const bool has_changed = spin(lock, stream.spinning_helpers_, idle_patience, [&] {
      return stream.has_completed(count) || openings_.load(std::memory_order_relaxed) != seen;
    });
    if (!has_changed && !can_help()) break;
  }
  --stream.helpers_;
  // Others may have counted on this thread, or wanted its seat.
  wake_workers(missing_workers());
}

void Scheduler::wait(Stream& stream, std::uint64_t count) {
  Lock lock = acquire();
  if (!stream.has_completed(count) && has_room_for_kernels()) help_until(lock, stream, count);
  while (!stream.has_completed(count)) {
    if (stream.earliest_awaited_ == 0 || count < stream.earliest_awaited_) {
      stream.earliest_awaited_ = count;
    }
    stream.progress_.wait(lock);
  }
  if (stream.failure_) std::rethrow_exception(std::exchange(stream.failure_, nullptr));
}

}  // namespace crosswarp::backend::cpu
