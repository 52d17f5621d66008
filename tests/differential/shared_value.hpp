// A value that a process shares with the children that it forks.
#pragma once

#include <sys/mman.h>

#include <new>

namespace crosswarp::differential {

/// `T` must not own memory elsewhere.
template <typename T>
class SharedValue {
 public:
  SharedValue() {
    void* const memory =
        mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    value_ = new (memory) T{};
  }
  SharedValue(const SharedValue&) = delete;
  SharedValue& operator=(const SharedValue&) = delete;
  ~SharedValue() { munmap(value_, sizeof(T)); }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

 private:
  T* value_;
};

}  // namespace crosswarp::differential
