// Keeping drivers from harming the process: during exit, after a fork, and through signals.
#pragma once

#include <array>
#include <csignal>
#include <memory>

namespace crosswarp::core {

/// Starts to watch for a fork, and for exit, at whose start `before_exit` runs. Calling it again
/// puts the handler ahead of those that a driver has registered since.
void watch_process(void (*before_exit)());

bool in_forked_child();
/// Throws in the child of a fork, which has neither the workers nor the drivers' threads.
void refuse_forked_child();

/// Destroys an object that may own something of a driver, or keeps it for good if that is unsafe.
void dispose(std::shared_ptr<void> object) noexcept;

/// Undoes what a driver does to the signal handlers while this lives. The LLVM inside PoCL takes
/// over Ctrl-C as it starts.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers();
  KeptSignalHandlers(const KeptSignalHandlers&) = delete;
  KeptSignalHandlers& operator=(const KeptSignalHandlers&) = delete;
  ~KeptSignalHandlers();

 private:
  std::array<struct sigaction, SIGSYS + 1> handlers_{};
};

/// A function-local static that outlives every static destructor, and so every global handle.
template <typename T>
class Immortal {
 public:
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }

 private:
  T* object_ = new T();
};

}  // namespace crosswarp::core
