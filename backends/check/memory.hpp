// Host memory that knows which of its bytes have been written.
#pragma once

#include <map>
#include <mutex>

#include "core/backend.hpp"

namespace crosswarp::backend::check {

/// A bit for each byte of some memory.
class WrittenBytes {
 public:
  /// None is written at first, and a long run of unwritten bytes takes no memory.
  explicit WrittenBytes(std::size_t bytes);

  bool has_all(std::size_t first, std::size_t count) const;
  void set(std::size_t first, std::size_t count, bool written = true);
  void copy(std::size_t to, const WrittenBytes& source, std::size_t from, std::size_t count);

 private:
  struct Free {
    void operator()(std::uint64_t* words) const { std::free(words); }
  };
  std::unique_ptr<std::uint64_t[], Free> words_;
};

class CheckedMemory;

/// The allocations of one device. Its lock is held for the whole of every command.
struct Heap {
  /// The allocation that starts last at or below `address`, if any does.
  CheckedMemory* below(std::uint64_t address) const;

  std::mutex mutex;
  std::multimap<std::uint64_t, CheckedMemory*> by_address;
};

class CheckedMemory final : public Memory {
 public:
  /// What the application lends counts as written.
  CheckedMemory(Heap& heap, std::unique_ptr<Memory> host, std::size_t bytes, bool is_borrowed);
  ~CheckedMemory() override;

  void renew(std::size_t bytes) override;

  std::size_t size;  ///< Of the buffer that it serves, without the padding.
  WrittenBytes written;

 private:
  Heap& heap_;
  std::unique_ptr<Memory> host_;
  decltype(Heap::by_address)::iterator entry_;
};

inline CheckedMemory& memory_at(Place place) { return static_cast<CheckedMemory&>(*place.memory); }

}  // namespace crosswarp::backend::check
