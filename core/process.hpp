// The two times at which drivers cannot be trusted: during exit, and in the child of a fork.
#pragma once

#include <memory>
#include <utility>

namespace crosswarp::core {

/// Starts to watch for a fork, and for exit, at whose start `before_exit` runs. Calling it again
/// puts the handler ahead of those that a driver has registered since.
void watch_process(void (*before_exit)());

bool in_forked_child();
/// Throws in the child of a fork, which has neither the workers nor the drivers' threads.
void refuse_forked_child();

/// Destroys an object that may own something of a driver, or keeps it for good if that is unsafe.
void dispose(std::shared_ptr<void> object) noexcept;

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
