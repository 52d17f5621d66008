// A list for the launch path, where even a polymorphic allocator's calls would show.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

namespace crosswarp::core {

/// Holds up to `capacity` elements, which never move. A short list allocates nothing.
template <typename T>
class BoundedList {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  explicit BoundedList(std::size_t capacity)
      : heap_(capacity > short_capacity ? new T[capacity] : nullptr),
        first_(heap_ ? heap_.get() : reinterpret_cast<T*>(room_)) {}
  BoundedList(const BoundedList&) = delete;
  BoundedList& operator=(const BoundedList&) = delete;

  /// Appends what `make` gives, without a copy.
  template <typename Make>
  T& append(const Make& make) {
    new (first_ + size_) T(make());
    return first_[size_++];
  }

  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return first_[index]; }
  T* begin() const { return first_; }
  T* end() const { return first_ + size_; }

 private:
  static constexpr std::size_t short_capacity = 24;

  // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers.
  alignas(T) std::byte room_[short_capacity * sizeof(T)];
  std::unique_ptr<T[]> heap_;
  T* first_;
  std::size_t size_ = 0;
};

}  // namespace crosswarp::core
