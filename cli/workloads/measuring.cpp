// Timing work on a queue.
#include "cli/workloads/measuring.hpp"

#include <unistd.h>

#include <crosswarp/reduce.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

namespace crosswarp::cli {
namespace {

thread_local const ColdCaches* cold_caches = nullptr;

/// A GPU's runs are queued back to back between events, so that it never waits for the host.
std::vector<double> time_runs(const Queue& queue, const std::function<void()>& work,
                              std::size_t count) {
  std::vector<double> times(count);
  if (queue.device().info().kind == DeviceKind::cpu) {
    for (double& time : times) {
      if (cold_caches != nullptr) cold_caches->evict();
      time = host_milliseconds(queue, work);
    }
    return times;
  }
  work();
  std::vector<Event> events{queue.record()};
  while (events.size() <= count) {
    work();
    events.push_back(queue.record());
  }
  queue.finish();
  for (std::size_t i = 0; i < count; ++i) times[i] = events[i + 1].milliseconds_since(events[i]);
  return times;
}

}  // namespace

ColdCaches::ColdCaches(const Queue& queue) : queue_(queue) {
  if (queue.device().info().kind != DeviceKind::cpu) return;
  const auto cache_bytes = static_cast<std::size_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
  const std::size_t bytes = std::max<std::size_t>(2 * cache_bytes, 256 << 20);
  other_data_ = {queue.device(), bytes / sizeof(std::int32_t)};
  queue.fill(other_data_, 1);
  cold_caches = this;
}

ColdCaches::~ColdCaches() { cold_caches = nullptr; }

void ColdCaches::evict() const {
  // A cache may keep what was used again in preference to what only streams by.
  const std::size_t part = other_data_.size() / 8;
  for (std::size_t pass = 0; pass < 16; ++pass) {
    static_cast<void>(sum(queue_, other_data_.slice(pass / 2 * part, part)));
  }
  // Workers that are still awake would give the next run a head start.
  std::this_thread::sleep_for(std::chrono::microseconds(200));
}

double host_milliseconds(const Queue& queue, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  queue.finish();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median_milliseconds(const Queue& queue, const Buffer<std::byte>& output,
                           const std::function<void()>& work, double budget) {
  host_milliseconds(queue, work);
  const double estimate = host_milliseconds(queue, work);
  queue.fill(output, std::byte{0xff});
  queue.finish();
  const auto count = static_cast<std::size_t>(std::clamp(budget / estimate, 3.0, 51.0)) | 1;
  std::vector<double> times = time_runs(queue, work, count);
  std::ranges::sort(times);
  return times[count / 2];
}

}  // namespace crosswarp::cli
