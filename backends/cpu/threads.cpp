// Starting workers, and measuring stacks.
#include "backends/cpu/threads.hpp"

#include <pthread.h>

#include <crosswarp/error.hpp>

#include <cstdint>
#include <cstring>
#include <memory>

namespace crosswarp::backend::cpu {
namespace {

constexpr std::size_t worker_stack_bytes = 8 << 20;
/// The usual stack of 8 MiB passes, with room for what the application has on it.
constexpr std::size_t least_stack_bytes = 7 << 20;

struct Stack {
  std::uintptr_t bottom = 0;
  std::size_t size = 0;
};

Stack own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* bottom = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(bottom), size};
}

void* run_body(void* pointer) {
  const std::unique_ptr<std::function<void()>> body(static_cast<std::function<void()>*>(pointer));
  pthread_setname_np(pthread_self(), "crosswarp-cpu");
  (*body)();
  return nullptr;
}

}  // namespace

BlockedSignals::BlockedSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  // A fault must still reach the application's crash handler.
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

void start_worker_thread(std::function<void()> body) {
  auto owned = std::make_unique<std::function<void()>>(std::move(body));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, worker_stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  const BlockedSignals blocked;
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_body, owned.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw Error(ErrorCode::driver_failed,
                std::string("cannot start a worker thread: ") + std::strerror(error));
  }
  static_cast<void>(owned.release());
}

bool has_room_for_kernels() {
  thread_local const Stack stack = own_stack();
  // On a coroutine's stack this difference lies outside the thread's own.
  const std::size_t left =
      reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack.bottom;
  return left >= least_stack_bytes && left <= stack.size;
}

}  // namespace crosswarp::backend::cpu
