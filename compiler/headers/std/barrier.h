// <cuda/barrier>: a barrier that any threads of a block arrive at and later wait for.
#pragma once

#include <crosswarp/std/atomic.h>

namespace cuda {

struct __no_completion {
  __CW_MEMBER void operator()() const {}
};

template <thread_scope _Scope, class _Completion = __no_completion>
class barrier {
 public:
  /// The parity of the phase in which the thread arrived.
  using arrival_token = unsigned;

  barrier() = default;
  __CW_CONSTEXPR explicit barrier(ptrdiff_t __threads, _Completion __complete = {})
      : __state(__threads), __expected(__threads), __complete(__complete) {}
  barrier(const barrier&) = delete;

  friend __CW_DEVICE_MEMBER void init(barrier* __place, ptrdiff_t __threads,
                                      _Completion __complete = {}) {
    new (__place) barrier(__threads, __complete);
  }

  __CW_DEVICE_MEMBER arrival_token arrive(ptrdiff_t __count = 1) {
    atomic_thread_fence(memory_order_release, _Scope);
    const unsigned __before = atomicSub(&__state, unsigned(__count));
    if ((__before & ~__parity_bit) == __count) {
      atomic_thread_fence(memory_order_acquire, _Scope);
      __complete();
      atomic_thread_fence(memory_order_release, _Scope);
      atomicExch(&__state, (~__before & __parity_bit) | atomicOr(&__expected, 0));
    }
    return __before / __parity_bit;
  }
  __CW_DEVICE_MEMBER void wait_parity(bool __parity) const {
    while (atomicOr(&__state, 0) / __parity_bit == __parity) continue;
    atomic_thread_fence(memory_order_acquire, _Scope);
  }
  __CW_DEVICE_MEMBER void wait(arrival_token __token) const { wait_parity(__token); }
  __CW_DEVICE_MEMBER void arrive_and_wait() { wait(arrive()); }
  __CW_DEVICE_MEMBER void arrive_and_drop() {
    atomicSub(&__expected, 1);
    arrive();
  }

 private:
  static constexpr unsigned __parity_bit = 0x80000000;

  /// The phase's parity, over the count of the arrivals that it still lacks.
  mutable unsigned __state;
  unsigned __expected;
  [[no_unique_address]] _Completion __complete;
};

}  // namespace cuda
