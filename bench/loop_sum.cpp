// A sum as one would write it by hand for a CPU: lasting threads, and several vector accumulators.
#include <algorithm>
#include <atomic>
#include <barrier>
#include <cstring>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "bench/peer_primitives.hpp"

namespace crosswarp::bench {
namespace {

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

template <typename Vector>
[[gnu::always_inline]] inline double add_in_vectors(const float* values, std::size_t count) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
  constexpr std::size_t accumulators = 8;
  Vector sums[accumulators] = {};
  std::size_t next = 0;
  for (; next + accumulators * lanes <= count; next += accumulators * lanes) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < accumulators; ++i) {
      Vector loaded;
      std::memcpy(&loaded, values + next + i * lanes, sizeof(Vector));
      sums[i] += loaded;
    }
  }
  Vector all = {};
#pragma GCC unroll 8
  for (const Vector& sum : sums) all += sum;
  double total = std::accumulate(values + next, values + count, 0.0);
  for (std::size_t lane = 0; lane < lanes; ++lane) total += all[lane];
  return total;
}

[[gnu::target("avx512f")]] double add_in_avx512(const float* values, std::size_t count) {
  return add_in_vectors<Floats16>(values, count);
}

[[gnu::target("avx2")]] double add_in_avx2(const float* values, std::size_t count) {
  return add_in_vectors<Floats8>(values, count);
}

double add(const float* values, std::size_t count) {
  if (__builtin_cpu_supports("avx512f")) return add_in_avx512(values, count);
  if (__builtin_cpu_supports("avx2")) return add_in_avx2(values, count);
  return add_in_vectors<Floats4>(values, count);
}

/// The caller and `size - 1` other threads, which take pieces of the array as they come free.
class Team {
 public:
  explicit Team(unsigned size) : meeting_(size) {
    while (threads_.size() + 1 < size) {
      threads_.emplace_back([this] {
        for (meeting_.arrive_and_wait(); !leaving_; meeting_.arrive_and_wait()) add_pieces();
      });
    }
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    leaving_ = true;
    meeting_.arrive_and_wait();
  }

  double sum(const float* values, std::size_t count) {
    values_ = values;
    count_ = count;
    next_ = 0;
    total_ = 0;
    meeting_.arrive_and_wait();
    add_pieces();
    return total_;
  }

 private:
  void add_pieces() {
    constexpr std::size_t piece = std::size_t{1} << 19;
    for (std::size_t first = 0; (first = next_.fetch_add(piece)) < count_;) {
      total_ += add(values_ + first, std::min(piece, count_ - first));
    }
    meeting_.arrive_and_wait();
  }

  std::barrier<> meeting_;
  bool leaving_ = false;
  const float* values_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_;
  std::atomic<double> total_;
  std::vector<std::jthread> threads_;
};

float* host_pointer(const Buffer<float>& buffer) {
  return static_cast<float*>(buffer.native()) + buffer.native_offset() / sizeof(float);
}

}  // namespace

Sum loop_sum(const Queue& queue) {
  const auto team = std::make_shared<Team>(queue.device().info().compute_units);
  return [team](const Buffer<float>& in, const Buffer<float>& out) {
    *host_pointer(out) = static_cast<float>(team->sum(host_pointer(in), in.size()));
  };
}

}  // namespace crosswarp::bench
