// Which earlier accesses of a launch the running thread is ordered after.
//
// Blocks run one after another, and a block's clock ticks whenever another thread takes over. A
// barrier orders all that the block did before it, and `__syncwarp` hands a vector of times round
// the warp. A fence and then an atomic write *release* what a thread is ordered after, into a log
// at that address. An atomic read there *acquires* the log as far as it has grown.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace crosswarp::backend::check {

inline constexpr std::uint32_t warp_size = 32;

struct Access {
  static constexpr std::uint32_t most_sites = 1U << 22;

  std::uint32_t block = 0;
  std::uint32_t time = 0;  ///< Zero if there was none.
  std::uint32_t thread : 10 = 0;
  std::uint32_t site : 22 = 0;
};

/// The bits of OpenCL C's flags for a barrier.
enum FenceFlags : std::uint8_t { fences_shared = 1, fences_global = 2, fences_all = 3 };

class Ordering {
 public:
  void start_block(std::uint32_t block, std::uint32_t threads);
  void switch_to(std::uint32_t thread);
  Access now(std::uint32_t site) const { return {block_, time_, thread_, site}; }

  bool follows(const Access& earlier) const {
    if (earlier.time == 0) return true;
    if (earlier.block == block_) {
      if (earlier.thread == thread_ || earlier.time < barrier_time_) return true;
      const bool is_same_warp = earlier.thread / warp_size == thread_ / warp_size;
      if (is_same_warp && earlier.time < threads_[thread_].seen[earlier.thread % warp_size])
        return true;
    }
    return !logs_.empty() && has_acquired(earlier);
  }

  /// Whether `write` is a release at `address` that the thread has acquired. The last block may
  /// therefore reset the counter that told it so.
  bool has_acquired_write(const Access& write, const void* address) const;

  /// Whether only barriers whose flags leave out that memory lie between `earlier` and now.
  bool lacks_flag(const Access& earlier, bool is_shared) const {
    return earlier.time < barrier_time_ &&
           earlier.time > (is_shared ? shared_barrier_time_ : global_barrier_time_) &&
           earlier.block == block_ && earlier.thread != thread_;
  }

  void pass_barrier(unsigned flags);
  void synchronise_lanes(std::uint32_t warp, std::uint32_t lanes);
  void fence(bool reaches_other_blocks);
  /// At an atomic read, and an atomic write.
  void acquire(const void* address);
  void release(const void* address);

 private:
  struct Log;
  /// How many entries of each log have been acquired.
  using Knowledge = std::map<const Log*, std::size_t>;

  /// Accesses from before `time` are released from entry number `entry` of the log on.
  struct Released {
    std::size_t entry;
    std::size_t time;
  };
  enum class Reach : std::uint8_t { block, device, same_address };
  struct Log {
    std::size_t length = 0;
    /// The block and the barrier whose `fenced_before_barrier_` the log has last taken in.
    std::pair<std::uint32_t, std::uint32_t> barrier;
    /// By `key`.
    std::unordered_map<std::uint64_t, std::vector<Released>> accesses;
    /// What the releasing threads had acquired. The time is a length of that other log.
    std::map<const Log*, std::vector<Released>> inherited;
  };

  struct ThreadOrder {
    std::array<std::uint32_t, warp_size> seen{};  ///< Of each lane, accesses before this time.
    std::uint32_t block_fence = 0;
    std::uint32_t device_fence = 0;
    std::uint32_t barrier_before_fence = 0;  ///< The last before `device_fence`.
    Knowledge known;
  };

  static std::uint64_t key(std::uint32_t block, std::uint32_t thread, Reach reach);
  static void merge(Knowledge& into, const Knowledge& from);
  static std::size_t time_within(const std::vector<Released>& entries, std::size_t length);
  static bool covers(const Log& log, std::size_t length, std::uint64_t key, std::uint32_t time);
  bool has_acquired(const Access& earlier) const;

  std::uint32_t block_ = 0;
  std::uint32_t thread_ = 0;
  std::uint32_t time_ = 0;
  std::uint32_t barrier_time_ = 0;
  std::uint32_t shared_barrier_time_ = 0;
  std::uint32_t global_barrier_time_ = 0;
  bool has_fenced_ = false;  ///< Some thread has, for the device, since the last barrier.
  /// By thread, the accesses that a fence for the device covered before the last barrier.
  std::map<std::uint32_t, std::uint32_t> fenced_before_barrier_;
  Knowledge known_to_block_;
  std::vector<ThreadOrder> threads_;
  std::unordered_map<const void*, Log> logs_;
};

}  // namespace crosswarp::backend::check
