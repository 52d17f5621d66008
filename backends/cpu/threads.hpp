// What a thread needs before it may run device code.
#pragma once

#include <xmmintrin.h>

#include <csignal>
#include <functional>

namespace crosswarp::backend::cpu {

/// Starts a detached thread that takes no signals, with a stack that no ulimit shrinks.
void start_worker_thread(std::function<void()> body);

/// Whether the calling thread has about as much stack left as a worker.
bool has_room_for_kernels();

/// Blocks signals for a while, so that the threads that are started meanwhile never take any.
class BlockedSignals {
 public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals();

 private:
  sigset_t previous_;
};

/// Rounds to nearest, keeps denormals and traps nothing for a while, whatever the application set.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() { _mm_setcsr(_MM_MASK_MASK); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { _mm_setcsr(previous_); }

 private:
  unsigned previous_ = _mm_getcsr();
};

}  // namespace crosswarp::backend::cpu
