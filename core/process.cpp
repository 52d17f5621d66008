// Noticing exit and fork, and restoring signal handlers.
#include "core/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <crosswarp/error.hpp>

#include <atomic>
#include <cstdlib>
#include <new>

namespace crosswarp::core {
namespace {

std::atomic<bool> forked;
std::atomic<bool> exiting;
std::atomic<void (*)()> exit_action;

/// What was never destroyed stays reachable, so that leak checkers keep quiet.
struct Kept {
  std::shared_ptr<void> object;
  Kept* next;
};
std::atomic<Kept*> kept;

void begin_exit() {
  if (!exiting.exchange(true) && !forked) exit_action.load()();
}

/// A driver registers static destructors whenever it first needs an object, so no atexit handler is
/// sure to precede them. The exiting thread's thread-local destructors do.
struct MainThreadWatch {
  ~MainThreadWatch() { begin_exit(); }
};

}  // namespace

void watch_process(void (*before_exit)()) {
  if (exit_action.exchange(before_exit) == nullptr) {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
  }
  if (exiting) return;
  std::atexit(begin_exit);
  if (gettid() == getpid()) thread_local const MainThreadWatch watch;
}

bool in_forked_child() { return forked.load(std::memory_order_relaxed); }

void refuse_forked_child() {
  if (!in_forked_child()) return;
  throw Error(ErrorCode::unsupported,
              "devices cannot be used in the child of a fork: fork before selecting a device, or "
              "start a new program");
}

KeptSignalHandlers::KeptSignalHandlers() {
  for (int signal = 1; signal <= SIGSYS; ++signal)
    sigaction(signal, nullptr, &handlers_.at(signal));
}

KeptSignalHandlers::~KeptSignalHandlers() {
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    const struct sigaction& before = handlers_.at(signal);
    // A driver for CPUs needs this one to survive a division by zero, so it may have it if free.
    if (signal == SIGFPE && before.sa_handler == SIG_DFL) continue;
    struct sigaction now{};
    sigaction(signal, nullptr, &now);
    if (now.sa_handler != before.sa_handler) sigaction(signal, &before, nullptr);
  }
}

void dispose(std::shared_ptr<void> object) noexcept {
  if (!object || (!exiting && !forked)) return;
  auto* node = new (std::nothrow) Kept{std::move(object), nullptr};
  if (node != nullptr) node->next = kept.exchange(node);
}

}  // namespace crosswarp::core
