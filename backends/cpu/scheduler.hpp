// The worker pool of one CPU device, and the in-order streams of tasks that it serves.
//
// At most `threads` threads run tasks at a time, each in a seat that has an arena. A thread that
// waits for a stream takes a free seat and helps, so a short launch and its wait need no wake-up.
// Idle threads spin briefly, and then sleep.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "core/backend.hpp"

namespace crosswarp::backend::cpu {

class Stream;
using Clock = std::chrono::steady_clock;

/// Work of `items` independent parts. A task of none only passes, once `after` lets it.
struct Task {
  struct alignas(protocol::cpu_argument_alignment) Cell {
    std::array<std::byte, protocol::cpu_argument_alignment> bytes;
  };

  std::uint64_t items = 0;
  /// Does the items [first, last).
  void (*run)(const void* payload, std::uint64_t first, std::uint64_t last, void* arena) = nullptr;
  std::vector<Cell> payload;
  std::size_t arena_bytes = 0;
  /// The items of the last task of this kind, if it was over before a second thread could have
  /// helped, and else zero. A task that has no more begins on a single thread. It may be null.
  std::atomic<std::uint64_t>* brief_items = nullptr;
  /// The task starts only when this other stream has completed `after_count` tasks.
  std::shared_ptr<Stream> after;
  std::uint64_t after_count = 0;
  /// Receives the time at which the task passes.
  std::shared_ptr<Clock::time_point> stamp;
};

class Stream {
 public:
  explicit Stream(unsigned threads) : ranges_(threads) {}

  /// An empty task, which keeps the storage of an earlier one. Fill it in and submit the stream.
  /// Only one thread at a time may do so.
  Task& draft();
  std::uint64_t submitted() const { return submitted_; }
  bool has_completed(std::uint64_t count) const {
    return completed_.load(std::memory_order_acquire) >= count;
  }

 private:
  friend class Scheduler;

  /// One seat's share of the running task. Others steal from it when theirs is used up.
  struct alignas(64) Range {
    std::atomic<std::uint64_t> next;
    std::uint64_t end;
  };

  void divide(std::uint64_t first, std::uint64_t last);
  /// Runs items from the first on for about so long, and gives the number left.
  std::uint64_t run_alone(const Task& task, void* arena, Clock::duration allowance);
  /// Gives the time spent in the items themselves.
  Clock::duration run_items(const Task& task, unsigned seat, void* arena);

  std::list<Task> drafts_;
  std::uint64_t submitted_ = 0;

  // The scheduler's lock guards the rest.
  std::list<Task> tasks_;  // The first is running, or waits for its `after`.
  std::list<Task> spent_;
  std::vector<Range> ranges_;
  unsigned range_count_ = 0;
  std::uint64_t least_chunk_ = 1;
  bool is_alone_ = false;   // The running task has not been divided yet.
  Clock::duration busy_{};  // In the running task's items, on all threads.
  unsigned runners_ = 0;
  unsigned vacancies_ = 0;  // How many more threads the running task has a use for.
  unsigned helpers_ = 0;
  unsigned spinning_helpers_ = 0;
  std::uint64_t earliest_awaited_ = 0;  // By a thread that sleeps; zero if none does.
  std::condition_variable progress_;
  std::exception_ptr failure_;
  std::atomic<std::uint64_t> completed_ = 0;
};

/// Must live until the process ends, as its workers do.
class Scheduler {
 public:
  /// `cores` bounds the number of threads that spin.
  Scheduler(unsigned threads, unsigned cores) : seats_(threads), cores_(cores) {}

  unsigned threads() const { return static_cast<unsigned>(seats_.size()); }

  /// Starts the workers, the first time.
  std::shared_ptr<Stream> create_stream();
  /// Appends the stream's draft to its tasks.
  void submit(Stream& stream);
  /// Returns once the stream has completed `count` tasks. Throws if one could not get its arena.
  void wait(Stream& stream, std::uint64_t count);

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Seat {
    bool taken = false;
    std::unique_ptr<Memory> arena;
    std::size_t arena_bytes = 0;
  };

  Lock acquire();
  void serve(unsigned favourite_seat);
  void help_until(Lock& lock, Stream& stream, std::uint64_t count);
  void run(Lock& lock, Stream& stream, unsigned favourite_seat);
  void open_vacancies(Stream& stream, unsigned count);
  void advance(Stream& stream);
  void complete(Stream& stream);
  void close_vacancies(Stream& stream);
  unsigned missing_workers() const;
  void wake_workers(unsigned count);
  template <typename Condition>
  bool spin(Lock& lock, unsigned& spinners, Clock::duration patience, Condition has_happened);

  std::mutex mutex_;
  std::vector<Seat> seats_;
  const unsigned cores_;
  std::vector<Stream*> hiring_;  // Streams with vacancies, oldest first.
  std::vector<Stream*> held_;    // Streams that wait for another.
  unsigned workers_ = 0;
  unsigned running_ = 0;
  unsigned spinning_ = 0;  // Workers and helpers.
  unsigned spinning_workers_ = 0;
  unsigned sleeping_workers_ = 0;
  unsigned waking_workers_ = 0;
  std::condition_variable work_;
  /// Changes whenever a task gains vacancies, which is what spinning threads watch for.
  alignas(64) std::atomic<std::uint64_t> openings_ = 0;
};

}  // namespace crosswarp::backend::cpu
