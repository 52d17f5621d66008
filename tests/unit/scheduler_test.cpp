// The CPU's worker pool, with tasks that are plain functions.
#include "backends/cpu/scheduler.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <thread>

#include "core/process.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::backend::cpu {
namespace {

using Body = std::function<void(std::uint64_t item, void* arena)>;

Scheduler& scheduler_of(unsigned threads) {
  static const core::Immortal<std::map<unsigned, Scheduler>> schedulers;
  return schedulers->try_emplace(threads, threads, std::thread::hardware_concurrency())
      .first->second;
}

class TestStream {
 public:
  explicit TestStream(unsigned threads)
      : scheduler_(scheduler_of(threads)), stream_(scheduler_.create_stream()) {}
  ~TestStream() { finish(); }

  void submit(std::uint64_t items, Body body, std::size_t arena_bytes = 0) {
    const Body* kept = &bodies_.emplace_back(std::move(body));
    Task& task = stream_->draft();
    task.items = items;
    task.arena_bytes = arena_bytes;
    task.payload.resize(1);
    new (task.payload.data()) const Body*(kept);
    task.run = [](const void* payload, std::uint64_t first, std::uint64_t last, void* arena) {
      for (; first < last; ++first) (**static_cast<const Body* const*>(payload))(first, arena);
    };
    scheduler_.submit(*stream_);
  }

  void follow(const TestStream& other) {
    Task& task = stream_->draft();
    task.after = other.stream_;
    task.after_count = other.stream_->submitted();
    scheduler_.submit(*stream_);
  }

  void finish() { scheduler_.wait(*stream_, stream_->submitted()); }
  void finish_without_helping() {
    while (!stream_->has_completed(stream_->submitted())) std::this_thread::yield();
  }

 private:
  Scheduler& scheduler_;
  std::shared_ptr<Stream> stream_;
  std::deque<Body> bodies_;
};

TEST_CASE("every item runs once, and each task after the one before") {
  for (const unsigned threads : {1, 2, 3, 8}) {
    for (const std::uint64_t items : {1, 2, 7, 64, 1001}) {
      std::vector<int> counts(items);
      std::atomic<int> out_of_order = 0;
      TestStream stream(threads);
      for (int round = 0; round < 50; ++round) {
        stream.submit(items, [&, round](std::uint64_t item, void*) {
          const std::uint64_t place = (item + round) % items;
          if (counts[place]++ != round) ++out_of_order;
        });
        if (round % 7 == 0) stream.finish();
      }
      stream.finish();
      CHECK(out_of_order == 0);
      CHECK(counts == std::vector<int>(items, 50));
    }
  }
}

TEST_CASE("a grid of as many items as threads runs them all at once, waited for or not") {
  for (const bool helps : {false, true}) {
    TestStream stream(4);
    for (int round = 0; round < 20; ++round) {
      std::atomic<int> arrived = 0;
      stream.submit(4, [&](std::uint64_t, void*) {
        for (++arrived; arrived < 4;) std::this_thread::yield();
      });
      helps ? stream.finish() : stream.finish_without_helping();
      CHECK(arrived == 4);
      if (round % 2 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

TEST_CASE("waiting threads never add to the number that run, and never share an arena") {
  std::atomic<int> running = 0;
  std::atomic<int> faults = 0;
  const Body body = [&](std::uint64_t, void* arena) {
    auto* mark = static_cast<std::thread::id*>(arena);
    *mark = std::this_thread::get_id();
    if (++running > 2 || reinterpret_cast<std::uintptr_t>(arena) % 4096 != 0) ++faults;
    std::this_thread::yield();
    if (*mark != std::this_thread::get_id()) ++faults;
    --running;
  };
  scheduler_of(2);
  std::vector<std::jthread> users;
  for (int user = 0; user < 6; ++user) {
    users.emplace_back([&] {
      TestStream stream(2);
      for (std::size_t round = 1; round <= 100; ++round) {
        stream.submit(round % 5 + 1, body, round * 1000);
        if (round % 3 == 0) stream.finish();
      }
    });
  }
  users.clear();
  CHECK(faults == 0);
}

TEST_CASE("streams that follow each other take turns, even on one thread") {
  for (const unsigned threads : {1, 4}) {
    std::vector<int> order;
    std::atomic<bool> released = false;
    TestStream even(threads);
    TestStream odd(threads);
    even.submit(1, [&](std::uint64_t, void*) {
      while (!released) std::this_thread::yield();
    });
    for (int step = 0; step < 100; ++step) {
      TestStream& stream = step % 2 == 0 ? even : odd;
      stream.follow(step % 2 == 0 ? odd : even);
      stream.submit(1, [&, step](std::uint64_t, void*) { order.push_back(step); });
    }
    released = true;
    odd.finish();
    CHECK(order.size() == 100);
    CHECK(std::ranges::is_sorted(order));
  }
}

TEST_CASE("tasks round to nearest whatever the application set, and leave its setting alone") {
  std::atomic<int> faults = 0;
  std::fesetround(FE_UPWARD);
  TestStream stream(5);
  stream.submit(10'000, [&](std::uint64_t, void*) {
    const volatile float tiny = 1e-30F;
    if (1.0F + tiny != 1.0F) ++faults;
  });
  stream.finish();
  const volatile float tiny = 1e-30F;
  const volatile float sum = 1.0F + tiny;
  std::fesetround(FE_TONEAREST);
  CHECK(sum > 1.0F);
  CHECK(faults == 0);
}

TEST_CASE("workers leave signals to the application's threads") {
  sigset_t blocked;
  TestStream stream(2);
  stream.submit(1, [&](std::uint64_t, void*) { pthread_sigmask(SIG_BLOCK, nullptr, &blocked); });
  stream.finish_without_helping();
  CHECK(sigismember(&blocked, SIGINT) == 1);
  CHECK(sigismember(&blocked, SIGSEGV) == 0);
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  CHECK(sigismember(&blocked, SIGINT) == 0);
}

TEST_CASE("a thread with a small stack waits without running anything") {
  static std::atomic<int> ran_on_waiter = 0;
  const auto waiter = [](void*) -> void* {
    TestStream stream(2);
    stream.submit(100'000, [own = std::this_thread::get_id()](std::uint64_t, void*) {
      if (std::this_thread::get_id() == own) ++ran_on_waiter;
    });
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 20);
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, waiter, nullptr) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  CHECK(ran_on_waiter == 0);
}

TEST_CASE("an arena that cannot be had is an error at the wait, and the stream goes on") {
  int runs = 0;
  TestStream stream(2);
  stream.submit(8, [&](std::uint64_t, void*) { runs += 100; }, std::size_t{1} << 60);
  stream.submit(1, [&](std::uint64_t, void*) { ++runs; });
  tests::expect_error(ErrorCode::out_of_memory, {"cannot allocate"}, [&] { stream.finish(); });
  CHECK(runs == 1);
}

}  // namespace
}  // namespace crosswarp::backend::cpu
